"""Reads the JSON of a tokenizer.json as typed objects, with errors that name the field at fault.

Each part of the file has a module with a base class, a subclass for each "type" that the part may
have, and one `match` that says what they do. To support another type, subclass the base directly,
and add a case.

    normalizer      normalize/normalizers.py
    pre_tokenizer   pretokenize/pre_tokenizers.py
    model           models/__init__.py
    post_processor  postprocess/templates.py
    decoder         decode/decoders.py
"""

from collections.abc import Iterator
from typing import Annotated, Any, Self

import msgspec

from lexmill.subword._constants import NO_SYMBOL
from lexmill.subword.errors import TokenizerError, unsupported
from lexmill.subword.patterns.dialects import escaped, from_oniguruma

DEEPEST = 16
MOST_STEPS = 256

Id = Annotated[int, msgspec.Meta(ge=0, lt=NO_SYMBOL)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Character = Annotated[str, msgspec.Meta(min_length=1, max_length=1)]


class Component(msgspec.Struct, tag=True, kw_only=True):
    """An object such as {"type": "NFC"}. Its "type" is the class's name, unless `tag=` gives one.

    Keys that the class has no field for are ignored.
    """

    @classmethod
    def read(cls, content: Any, noun: str, place: str = "") -> Self:
        """As the subclass that it names. The `noun` and the `place` are for errors."""
        tag = convert(place, content, _Tagged).type
        for subclass in cls.__subclasses__():
            if subclass.__struct_config__.tag == tag:
                component: Self = convert(place, content, subclass)
                return component
        raise unsupported(f"the {noun} {tag!r}")

    @classmethod
    def read_all(cls, content: Any, noun: str, members: str) -> list[Self]:
        """None, one, or all those that a "Sequence" lists under the key `members`."""
        return [cls.read(step, noun, place) for place, step in flattened(content, members)]


class _Tagged(msgspec.Struct):
    type: str


class TextPattern(msgspec.Struct, rename="pascal"):
    """{"String": ...} for literal text, or {"Regex": ...} in Oniguruma's syntax."""

    string: str | None = None
    regex: str | None = None

    def __post_init__(self) -> None:
        if self.string is None and self.regex is None:
            raise TokenizerError("Expected a `String` or a `Regex`")

    def source(self) -> str:
        """In the syntax of the `regex` package."""
        return from_oniguruma(self.regex or "") if self.string is None else escaped(self.string)


def convert(place: str, value: Any, kind: Any) -> Any:
    """`msgspec.convert`, for a value that stands at `place` in a file."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        message, _, inner = str(error).partition(" - at `$")
        place = f"{place}{inner[:-1]}".lstrip(".")
        raise TokenizerError(f"{place}{': ' * bool(place)}{message}; mend the file") from None


def flattened(content: Any, members: str) -> list[tuple[str, dict[str, Any]]]:
    """The place and the JSON of each step, with every "Sequence" replaced by its `members`."""

    def steps(place: str, step: Any) -> Iterator[tuple[str, dict[str, Any]]]:
        if convert(place, step, _Tagged).type != "Sequence":
            yield place, step
        else:
            place = f"{place}.{members}"
            for index, member in enumerate(convert(place, step.get(members), list)):
                yield from steps(f"{place}[{index}]", member)

    _check_depth(content, 2 * DEEPEST)  # A sequence takes two levels: an object and a list.
    found = [] if content is None else list(steps("", content))
    if len(found) > MOST_STEPS:
        raise TokenizerError(f"it has more than {MOST_STEPS} steps; join or remove some")
    return found


def _check_depth(value: Any, levels: int) -> None:
    if levels < 0:
        raise TokenizerError(f"it is nested more than {DEEPEST} deep; flatten it")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, levels - 1)
