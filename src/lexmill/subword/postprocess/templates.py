"""A tokenizer.json's `post_processor`: the special tokens that go around one text or a pair."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lexmill.core.errors import InputError
from lexmill.subword.errors import TokenizerError, unsupported
from lexmill.subword.formats.shapes import require


class Part(NamedTuple):
    """Fixed `ids`, or those of the `text` with this number."""

    ids: tuple[int, ...] = ()
    text: int | None = None
    type_id: int = 0


@dataclass(frozen=True)
class Templates:
    """Each of `trims` takes the spaces off the tokens' offsets; if true, not a lone leading one."""

    single: tuple[Part, ...] = (Part(text=0),)
    pair: tuple[Part, ...] = (Part(text=0), Part(text=1, type_id=1))
    trims: tuple[bool, ...] = ()

    @property
    def around_one(self) -> tuple[list[int], list[int]]:
        middle = [part.text for part in self.single].index(0)
        before, after = self.single[:middle], self.single[middle + 1 :]
        return [n for part in before for n in part.ids], [n for part in after for n in part.ids]


def read_templates(spec: dict[str, Any] | None, is_id: Callable[[int], bool]) -> Templates:
    frames = _extended(Templates(), spec) if spec else Templates()
    if [part.text for part in frames.single if part.text is not None] != [0]:
        raise unsupported("a template that does not hold its text exactly once")
    for part in frames.single + frames.pair:
        if strays := [number for number in part.ids if not is_id(number)]:
            raise TokenizerError(f"id {strays[0]!r} is not in the vocabulary; correct it")
    return frames


def _extended(frames: Templates, spec: dict[str, Any]) -> Templates:
    kind = spec["type"]
    if kind == "Sequence":
        for part in spec["processors"]:
            frames = _extended(frames, part)
        return frames
    if kind in ("ByteLevel", "RobertaProcessing") and spec.get("trim_offsets", True):
        frames = replace(frames, trims=(*frames.trims, bool(spec.get("add_prefix_space", True))))
    if kind == "ByteLevel":
        return frames
    if (frames.single, frames.pair) != (Templates.single, Templates.pair):
        raise unsupported("a second template")
    if kind == "TemplateProcessing":
        single, pair = ([_part(part, spec) for part in spec[name]] for name in ("single", "pair"))
    elif kind in ("BertProcessing", "RobertaProcessing"):
        start, end = Part((spec["cls"][1],)), Part((spec["sep"][1],))
        single = [start, Part(text=0), end]
        pair = [*single, end, Part(text=1), end]
        if kind == "BertProcessing":
            pair = [*single, Part(text=1, type_id=1), end._replace(type_id=1)]
    else:
        raise unsupported(f"the post-processor {kind!r}")
    return replace(frames, single=tuple(single), pair=tuple(pair))


def _part(spec: dict[str, Any], template: dict[str, Any]) -> Part:
    if text := spec.get("Sequence"):
        require("a template's text", text, "id type_id")
        if text["id"] not in ("A", "B"):
            raise InputError(f"a template's text is called {text['id']!r}, not A or B")
        return Part(text=["A", "B"].index(text["id"]), type_id=text["type_id"])
    require("a template's part", spec, "SpecialToken")
    require("a template's token", token := spec["SpecialToken"], "id type_id")
    listed = template.get("special_tokens", {})
    if not isinstance(name := token["id"], str) or "ids" not in listed.get(name, ()):
        raise InputError(f"the template gives no ids for its token {name!r}")
    return Part(tuple(listed[name]["ids"]), None, token["type_id"])
