"""Checks the types and sizes in a description, so that an error can name the very field."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
import numpy as np

from lexmill.subword._constants import NO_SYMBOL
from lexmill.subword.errors import TokenizerError, unsupported
from lexmill.wordtable._index import WordIndex
from lexmill.wordtable._words import WordList

DEEPEST = 16
MOST_STEPS = 256

Id = Annotated[int, msgspec.Meta(ge=0, lt=NO_SYMBOL)]
Rank = Annotated[int, msgspec.Meta(ge=-1, lt=NO_SYMBOL - 1)]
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
    (str, "seq"),
    (dict[str, Any] | None, " ".join([*PARTS, "pattern"])),
]
_TYPES = {name: kind for kind, names in _NAMES_BY_TYPE for name in names.split()}


# The field in which each part's `Sequence` lists its steps.
_MEMBERS = {
    "normalizer": "normalizers",
    "piece_normalizer": None,
    "pre_tokenizer": "pretokenizers",
    "post_processor": "processors",
    "decoder": "decoders",
}
# The fields without a default, by a step's type; with the part, if that matters.
_REQUIRED = {
    "normalizer Strip": "strip_left strip_right",
    "decoder Strip": "content start stop",
    "pre_tokenizer ByteLevel": "add_prefix_space",
    "piece_normalizer Metaspace": "replacement prepend",
    "decoder WordPiece": "prefix cleanup",
    "model WordPiece": "continuing_subword_prefix max_input_chars_per_word",
    "BertNormalizer": "clean_text handle_chinese_chars lowercase",
    "Precompiled": "precompiled_charsmap",
    "Replace": "pattern content",
    "Prepend": "prepend",
    "Metaspace": "replacement",
    "Split": "pattern",
    "CharDelimiterSplit": "delimiter",
    "Digits": "individual_digits",
    "TemplateProcessing": "single pair",
    "BertProcessing": "cls sep",
    "RobertaProcessing": "cls sep",
    "BPEDecoder": "suffix",
}


class AddedTokenShape(msgspec.Struct):
    content: str
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool = False
    special: bool = False


def check_shapes(spec: dict[str, Any]) -> None:
    """All but the vocabulary and the merges, which are too large to be read twice."""
    check("added_tokens", spec.get("added_tokens") or [], list[AddedTokenShape])
    if not isinstance(spec.get("model"), dict):
        raise TokenizerError("there is no model; give the content of a tokenizer.json")
    model = {key: spec["model"][key] for key in spec["model"] if key not in ("vocab", "merges")}
    for part, value in [*((part, spec.get(part)) for part in PARTS), ("model", model)]:
        steps = 0
        for place, name, field in _fields(part, part, value, 0):
            if name in _TYPES:
                check(place, field, _TYPES[name])
            steps += name == "type"
        if steps > MOST_STEPS:
            raise TokenizerError(f"{part} has more than {MOST_STEPS} steps; join or remove some")
        if part in _MEMBERS and value is not None and (value or part != "post_processor"):
            _check_step(part, part, value, spec.get("version") == "2.0")
    require("model", spec["model"], "vocab")


def check_model(model: dict[str, Any]) -> None:
    """The fields of a model whose type is known."""
    kind, vocabulary = model["type"], model["vocab"]
    require("model", model, _REQUIRED.get(f"model {kind}", ""))
    if kind == "WordPiece":
        check("model.continuing_subword_prefix", model["continuing_subword_prefix"], str)
    if isinstance(vocabulary, WordList):
        return  # One of our own readers made it.
    if kind == "Ranks":
        raise unsupported("the model 'Ranks'")
    if not isinstance(vocabulary, list if kind == "Unigram" else dict):
        check("model.vocab", vocabulary, list if kind == "Unigram" else dict)
    if kind == "BPE" and "sentencepiece" not in model:
        require("model", model, "merges")
    elif kind in ("BPE", "Unigram") and "sentencepiece" in model:
        size = len(vocabulary)
        ranks = Annotated[list[Rank], msgspec.Meta(min_length=size)]
        ids = list[Annotated[int, msgspec.Meta(ge=0, lt=size)]]
        lists = {"ranks": ranks} if kind == "BPE" else {"invisible": ids, "user_defined": ids}
        for name, shape in lists.items():
            check(f"model.sentencepiece.{name}", model["sentencepiece"].get(name), shape)
        if kind == "BPE":
            check("model.vocab", vocabulary, dict[str, Annotated[int, msgspec.Meta(lt=size)]])


def require(place: str, value: dict[str, Any], names: str) -> None:
    for name in names.split():
        if name not in value:
            raise TokenizerError(f"{place}: {name!r} is missing; get the file again")


def _check_step(part: str, place: str, step: dict[str, Any], second_version: bool) -> None:
    require(place, step, "type")
    kind = step["type"]
    require(place, step, _REQUIRED.get(f"{part} {kind}") or _REQUIRED.get(kind, ""))
    if kind == "Split" and not second_version:
        require(place, step, "behavior")
    if kind in ("Split", "Replace"):
        check(f"{place}.pattern", pattern := step["pattern"], dict)
        if "String" not in pattern:
            shape = str | dict if second_version else str
            check(f"{place}.pattern.Regex", pattern.get("Regex"), shape)
    if kind == "Precompiled" and "sentencepiece" in step:
        check(f"{place}.sentencepiece.protected", step["sentencepiece"].get("protected"), list[str])
    if kind == "Sequence" and (members := _MEMBERS[part]):
        require(place, step, members)
        for index, member in enumerate(step[members]):
            _check_step(part, f"{place}.{members}[{index}]", member, second_version)


def check_vocabulary(model: dict[str, Any]) -> None:
    """For a model that could not be read."""
    if isinstance(vocabulary := model.get("vocab"), dict):
        for token, number in vocabulary.items():
            check(f"model.vocab[{token!r}]", number, Id)
    elif not isinstance(vocabulary, WordList):
        check("model.vocab", vocabulary, list[tuple[str, float]])
    if not isinstance(model.get("merges", np.empty(0)), np.ndarray):
        check("model.merges", model["merges"], list[str | tuple[str, str]])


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


def check(place: str, value: Any, kind: Any) -> None:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        message, _, inner = str(error).partition(" - at `$")
        raise TokenizerError(f"{place}{inner[:-1]}: {message}; mend the file") from None
