"""A tokenizer.json's `added_tokens`: those found by their spelling, before the model sees text."""

from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import regex

from lexmill.subword.characters import WHITESPACE, flags_of
from lexmill.subword.kernels import constants
from lexmill.subword.kernels.added import AddedTable, AddedTokens
from lexmill.subword.kernels.steps import Step
from lexmill.subword.models import Model


class AddedToken(NamedTuple):
    id: int
    content: str
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool = False
    special: bool = False


def added_tokens(specs: list[dict[str, Any]], model: Model) -> list[AddedToken]:
    """As in `tokenizers`, one that the model lacks takes the next id, whatever the file says."""
    named = {spec["content"]: spec for spec in specs if spec["content"].encode()}
    new_ids = count(model.count)
    return [
        AddedToken(
            next(new_ids) if number == constants.NO_ID else number,
            content,
            *[bool(spec.get(name)) for name in AddedToken._fields[2:]],
        )
        for (content, spec), number in zip(named.items(), model.find(list(named)), strict=True)
    ]


@dataclass(frozen=True)
class Found:
    """The stage that finds some added tokens."""

    table: AddedTable

    def step(self) -> Step:
        return AddedTokens(self.table)


def finders(spelled: dict[str, AddedToken], allow_special: bool) -> list[Found]:
    """The stage for these tokens, by their spellings, unless none of them may be found."""
    if all(token.special and not allow_special for token in spelled.values()):
        return []
    options = [
        constants.IGNORED * (token.special and not allow_special)
        | constants.SINGLE_WORD * token.single_word
        | constants.STRIPS_LEFT * token.lstrip
        | constants.STRIPS_RIGHT * token.rstrip
        for token in spelled.values()
    ]
    spellings, ids = [text.encode() for text in spelled], [token.id for token in spelled.values()]
    is_word = regex.compile(r"\w").match
    return [Found(AddedTable(spellings, ids, options, flags_of(WHITESPACE), is_word))]
