"""A tokenizer.json's `post_processor`: its types, and the special-token templates that they give.

A template says which special tokens go around a text. BERT's are `[CLS] A [SEP]` for one text and
`[CLS] A [SEP] B [SEP]` for a pair.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import msgspec

from lexmill.subword.configuration import Component, Count, Id
from lexmill.subword.errors import TokenizerError, unsupported


class PostProcessor(Component):
    """To add one, subclass this and give it a case in `_templates`."""


class ByteLevel(PostProcessor):
    trim_offsets: bool = True
    add_prefix_space: bool | None = True
    use_regex: bool = True  # unused here, but a file is saved with it


class BertProcessing(PostProcessor):
    cls: tuple[str, Id]
    sep: tuple[str, Id]


class RobertaProcessing(PostProcessor):
    cls: tuple[str, Id]
    sep: tuple[str, Id]
    trim_offsets: bool = True
    add_prefix_space: bool | None = True


class TextEntry(msgspec.Struct):
    id: Literal["A", "B"]
    type_id: Count


class TokenEntry(msgspec.Struct):
    id: str  # a key of the template's `special_tokens`
    type_id: Count


class Entry(msgspec.Struct, rename="pascal"):
    sequence: TextEntry | None = None
    special_token: TokenEntry | None = None


class SpecialToken(msgspec.Struct):
    ids: tuple[Id, ...] | None = None


class TemplateProcessing(PostProcessor):
    single: list[Entry]
    pair: list[Entry]
    special_tokens: dict[str, SpecialToken] = {}  # noqa: RUF012 - msgspec copies it


class Part(NamedTuple):
    """Fixed `ids`, or those of the `text` with this number."""

    ids: tuple[int, ...] = ()
    text: int | None = None
    type_id: int = 0


Template = tuple[Part, ...]
_BARE: list[Template] = [(Part(text=0),), (Part(text=0), Part(text=1, type_id=1))]


@dataclass(frozen=True)
class Templates:
    """Each of `trims` takes the spaces off the tokens' offsets; if true, not a lone leading one."""

    single: Template
    pair: Template
    trims: tuple[bool, ...]

    @property
    def around_one(self) -> tuple[list[int], list[int]]:
        """The ids before a single text, and those after it."""
        middle = [part.text for part in self.single].index(0)
        before, after = self.single[:middle], self.single[middle + 1 :]
        return [n for part in before for n in part.ids], [n for part in after for n in part.ids]


def read_templates(content: dict[str, Any] | None, is_id: Callable[[int], bool]) -> Templates:
    chosen, trims = _BARE, []
    for step in PostProcessor.read_all(
        None if content == {} else content, "post-processor", "processors"
    ):
        if isinstance(step, ByteLevel | RobertaProcessing) and step.trim_offsets:
            trims.append(bool(step.add_prefix_space))
        if templates := _templates(step):
            if chosen != _BARE:
                raise unsupported("a second template")
            chosen = templates
    single, pair = chosen
    if [part.text for part in single if part.text is not None] != [0]:
        raise unsupported("a template that does not hold its text exactly once")
    if strays := [number for part in single + pair for number in part.ids if not is_id(number)]:
        raise TokenizerError(f"id {strays[0]!r} is not in the vocabulary; correct it")
    return Templates(single, pair, tuple(trims))


def _templates(step: PostProcessor) -> list[Template]:
    """That for one text and that for a pair, if the step has any."""
    match step:
        case ByteLevel():
            return []
        case BertProcessing((_, cls), (_, sep)):
            first = Part((cls,)), Part(text=0), Part((sep,))
            return [first, (*first, Part(text=1, type_id=1), Part((sep,), type_id=1))]
        case RobertaProcessing((_, cls), (_, sep)):
            first = Part((cls,)), Part(text=0), Part((sep,))
            return [first, (*first, Part((sep,)), Part(text=1), Part((sep,)))]
        case TemplateProcessing(single, pair, tokens):
            return [tuple(_part(entry, tokens) for entry in row) for row in (single, pair)]
    raise NotImplementedError(step)


def _part(entry: Entry, tokens: dict[str, SpecialToken]) -> Part:
    if text := entry.sequence:
        return Part(text="AB".index(text.id), type_id=text.type_id)
    if not (token := entry.special_token):
        raise TokenizerError("a part of the template is neither a Sequence nor a SpecialToken")
    if (ids := tokens.get(token.id, SpecialToken()).ids) is None:
        raise TokenizerError(f"the template gives no ids for its token {token.id!r}")
    return Part(ids, None, token.type_id)
