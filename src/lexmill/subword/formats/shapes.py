"""Checks the types and sizes in a description, so that an error can name the very field."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
import numpy as np

from lexmill.subword.errors import TokenizerError
from lexmill.subword.kernels.constants import NO_SYMBOL
from lexmill.vocabulary.kernels.index import WordIndex
from lexmill.vocabulary.kernels.words import WordList

DEEPEST = 16
MOST_STEPS = 256

Id = Annotated[int, msgspec.Meta(ge=0, lt=NO_SYMBOL)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Character = Annotated[str, msgspec.Meta(min_length=1, max_length=1)]
Steps = Annotated[list[dict[str, Any]], msgspec.Meta(max_length=MOST_STEPS)]
PARTS = ["normalizer", "piece_normalizer", "pre_tokenizer", "post_processor", "decoder", "padding"]

# A field's name has one meaning throughout the format.
_NAMES_BY_TYPE: list[tuple[Any, str]] = [
    (str, "type content prefix suffix prepend behavior prepend_scheme String"),
    (str | None, "unk_token continuing_subword_prefix end_of_word_suffix precompiled_charsmap"),
    (Character, "replacement delimiter"),
    (bool, "clean_text handle_chinese_chars lowercase strip_left strip_right cleanup"),
    (bool, "use_regex trim_offsets individual_digits invert"),
    (bool | None, "add_prefix_space split strip_accents byte_fallback fuse_unk ignore_merges"),
    (Count, "start stop length type_id"),
    (Annotated[int, msgspec.Meta(ge=0)], "max_input_chars_per_word"),
    (Id | None, "unk_id pad_id"),
    (list[Id], "ids"),
    (tuple[str, Id], "cls sep"),
    (float | None, "dropout"),
    (str | dict[str, str], "Regex"),
    (Steps, "normalizers pretokenizers processors decoders single pair"),
    (dict[str, Any], "Sequence SpecialToken sentencepiece"),
    (dict[str, dict[str, Any]], "special_tokens"),
    (dict[str, str], "aliases"),
    (dict[str, Any] | None, " ".join([*PARTS, "pattern"])),
]
_TYPES = {name: kind for kind, names in _NAMES_BY_TYPE for name in names.split()}


class _AddedToken(msgspec.Struct):
    content: str
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool = False
    special: bool = False


def check_shapes(spec: dict[str, Any]) -> None:
    """All but the vocabulary and the merges, which are too large to be read twice."""
    _check("added_tokens", spec.get("added_tokens") or [], list[_AddedToken])
    if not isinstance(spec.get("model"), dict):
        raise TokenizerError("there is no model; give the content of a tokenizer.json")
    model = {key: spec["model"][key] for key in spec["model"] if key not in ("vocab", "merges")}
    for part, value in [*((part, spec.get(part)) for part in PARTS), ("model", model)]:
        steps = 0
        for place, name, field in _fields(part, part, value, 0):
            if name in _TYPES:
                _check(place, field, _TYPES[name])
            steps += name == "type"
        if steps > MOST_STEPS:
            raise TokenizerError(f"{part} has more than {MOST_STEPS} steps; join or remove some")


def check_vocabulary(model: dict[str, Any]) -> None:
    """For a model that could not be read."""
    if isinstance(vocabulary := model.get("vocab"), dict):
        for token, number in vocabulary.items():
            _check(f"model.vocab[{token!r}]", number, Id)
    elif not isinstance(vocabulary, WordList):
        _check("model.vocab", vocabulary, list[tuple[str, float]])
    if "merges" in model:
        _check("model.merges", model["merges"], list[str | tuple[str, str]])


def check_distinct(tokens: WordList) -> None:
    numbers = WordIndex(len(tokens)).add(tokens)
    if len(numbers) and numbers[-1] != len(numbers) - 1:
        second = np.flatnonzero(numbers != np.arange(len(numbers)))[0]
        raise TokenizerError(
            f"tokens {numbers[second]} and {second}, counting from 0, are the same; remove one"
        )


def _fields(place: str, name: str, value: Any, depth: int) -> Iterator[tuple[str, str, Any]]:
    """Each field's place, name and value, before those inside it."""
    if depth > 2 * DEEPEST:
        raise TokenizerError(f"{place} is nested more than {DEEPEST} deep; flatten it")
    yield place, name, value
    if isinstance(value, dict) and name not in ("Regex", "sentencepiece", "specials", "aliases"):
        for key, field in value.items():
            inner = "" if name == "special_tokens" else key
            yield from _fields(f"{place}.{key}", inner, field, depth + 1)
    elif _TYPES.get(name) is Steps:
        for index, step in enumerate(value):
            yield from _fields(f"{place}[{index}]", "", step, depth + 1)


def _check(place: str, value: Any, kind: Any) -> None:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        message, _, inner = str(error).partition(" - at `$")
        raise TokenizerError(f"{place}{inner[:-1]}: {message}; mend the file") from None
