"""A tokenizer.json's `added_tokens`: those found by their spelling, before the model sees text."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeAlias

import msgspec
import regex

from lexmill.core.errors import InputError
from lexmill.core.threads import cached_property
from lexmill.subword import _constants as constants
from lexmill.subword._steps import Step
from lexmill.subword.characters import WHITESPACE, flags_of
from lexmill.subword.models import Model
from lexmill.subword.pretokenize._added_tokens import AddedTable, AddedTokens

# All special tokens, none, or those with these spellings.
AllowSpecial: TypeAlias = bool | Iterable[str]

# Chat models leave such markers out of the special tokens so that decoding keeps them, but a
# document that could make one could speak as the assistant.
is_role_token = re.compile(r"<\|.+\|>|<｜.+｜>").fullmatch


class TokenOptions(msgspec.Struct):
    """An added token as a file lists it."""

    content: str
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool = False
    special: bool = False

    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TokenOptions.__struct_fields__}

    def is_guarded(self, plain_role_tokens: bool) -> bool:
        """Whether a text makes this token only with `allow_special`."""
        return self.special or (not plain_role_tokens and bool(is_role_token(self.content)))


class AddedToken(TokenOptions, kw_only=True):
    id: int


def allowed_spellings(
    allow_special: AllowSpecial, guarded: frozenset[str], added: Container[str]
) -> frozenset[str]:
    """Those of the `guarded` spellings that a call's `allow_special` lets a text make tokens of."""
    if allow_special is True or allow_special is guarded:
        return guarded
    if allow_special is False or not isinstance(allow_special, Iterable):
        return guarded if allow_special else frozenset()
    if isinstance(allow_special, str | bytes):
        if allow_special == "all":  # As tiktoken spells it.
            return guarded
        raise InputError(
            f"allow_special takes a set of tokens, not the text {allow_special!r}; "
            f"pass {{{allow_special!r}}} for that token, or True for all"
        )
    names = frozenset(allow_special)
    if strays := [name for name in names if name not in added]:
        raise InputError(
            f"allow_special names {min(strays, key=repr)!r}, which is no special token of "
            "this tokenizer; spell it as in control_tokens, or leave it out"
        )
    return names & guarded


def with_ids(listed: list[TokenOptions], model: Model) -> list[AddedToken]:
    """As in `tokenizers`, one that the model lacks takes the next id, whatever the file says."""
    named = {token.content: token for token in listed if token.content.encode()}
    new_ids = count(model.count)
    ids = [next(new_ids) if n == constants.NO_ID else n for n in model.find(list(named))]
    rows = map(msgspec.structs.astuple, named.values())
    return [AddedToken(*row, id=number) for row, number in zip(rows, ids, strict=True)]


@dataclass(frozen=True)
class AddedTokenStage:
    """The stage that finds some added tokens."""

    table: AddedTable
    spellings: tuple[str, ...]

    def step(self) -> Step:
        return AddedTokens(self.table)

    def spelled_in(self, text: str) -> list[str]:
        """The spellings that a short text holds."""
        groups = self._by_beginning
        return [
            spelling
            for beginning in filter(text.__contains__, groups)
            for spelling in filter(text.__contains__, groups[beginning])
        ]

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.spellings))

    @cached_property
    def _by_beginning(self) -> dict[str, list[str]]:
        """Hundreds of reserved tokens begin alike, so one test rules them all out."""
        groups: dict[str, list[str]] = {}
        for spelling in self.spellings:
            groups.setdefault(spelling[:2], []).append(spelling)
        return groups


def finders(spelled: dict[str, AddedToken], barred: frozenset[str]) -> list[AddedTokenStage]:
    """The stage for these tokens, by their spellings, unless all of them are `barred`."""
    if all(token.content in barred for token in spelled.values()):
        return []
    options = [
        constants.IGNORED * (token.content in barred)
        | constants.SINGLE_WORD * token.single_word
        | constants.STRIPS_LEFT * token.lstrip
        | constants.STRIPS_RIGHT * token.rstrip
        for token in spelled.values()
    ]
    spellings, ids = [text.encode() for text in spelled], [token.id for token in spelled.values()]
    is_word = regex.compile(r"\w").match
    table = AddedTable(spellings, ids, options, flags_of(WHITESPACE), is_word)
    return [AddedTokenStage(table, tuple(spelled))]
