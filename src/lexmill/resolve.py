"""Turns whatever stands for a tokenizer, such as the value of `-t`, into one."""

import difflib
import os
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from lexmill.core.errors import InputError
from lexmill.core.links import without_secrets
from lexmill.lexer import Lexer
from lexmill.scanner.protocols import supports_scan
from lexmill.splitters import STYLES, Splitter
from lexmill.vocabulary.tokenizer import WordTokenizer
from lexmill.vocabulary.vocabulary import Vocabulary, is_vocabulary_file

if TYPE_CHECKING:
    from lexmill.subword import Tokenizer

AnyTokenizer: TypeAlias = "Lexer | Splitter | WordTokenizer | Tokenizer"


def load_tokenizer(name: "AnyTokenizer | str | os.PathLike[str]") -> AnyTokenizer:
    """The tokenizer for a name that `-t` takes; a tokenizer itself is passed through.

    Args:
        name: A style, a rules `.toml` file, a saved vocabulary, or whatever `Tokenizer.load` takes.

    >>> lm.load_tokenizer("whitespace").split("red fox")
    ['red', 'fox']
    """
    if not isinstance(name, str | os.PathLike):
        if not supports_scan(name):
            raise TypeError(f"expected a tokenizer, a style's name or a path, not {name!r}")
        return cast(AnyTokenizer, name)
    name = os.fspath(name)
    if name.lower() in STYLES:
        return Splitter(name)
    if "://" in name and not os.path.exists(name):
        raise InputError(f"{without_secrets(name)} is a link; download it, and give the file")
    if name.lower().endswith(".toml"):
        return Lexer.load(name)
    if is_vocabulary_file(name):
        return WordTokenizer(Splitter(), Vocabulary.load(name))
    unknown = (
        f"there is no tokenizer {name!r}; give a style ({', '.join(STYLES)}), "
        "a rules .toml file, a tokenizer's file or folder, or a model on the Hugging Face hub"
    )
    # A slip in the name of a style is not worth a request to the hub.
    if not os.path.exists(name) and difflib.get_close_matches(name.lower(), STYLES, cutoff=0.7):
        raise InputError(unknown)
    try:
        return _subword_class().load(name)
    except FileNotFoundError as error:
        # Without a number the error is about the hub, and says what to do.
        raise InputError(unknown if error.errno else f"{unknown}. {error}") from error


def _subword_class() -> "type[Tokenizer]":
    """Imported on first use, so that a style never waits for the subword kernels."""
    from lexmill.subword import Tokenizer

    return Tokenizer


def tokenizer_settings(tokenizer: Any) -> dict[str, Any]:
    """A tokenizer as data that JSON can hold, and that names no file and no code."""
    if isinstance(tokenizer, WordTokenizer):
        parts = {"cutter": tokenizer_settings(tokenizer.cutter), **tokenizer.vocabulary.settings}
        return {"kind": "vocabulary", "settings": parts}
    for kind, cls in (("lexer", Lexer), ("splitter", Splitter)):
        if isinstance(tokenizer, cls):
            return {"kind": kind, "settings": tokenizer.settings}
    if isinstance(tokenizer, _subword_class()):
        return {"kind": "subword", "settings": tokenizer.to_dict()}
    raise InputError(
        f"{tokenizer!r} cannot be saved, since a file holds no code; use a Splitter or a Lexer"
    )


def migrated_tokenizer(tokenizer: Any) -> Any:
    """One from a pickle of 0.1.0, so that it gives the ids that it gave."""
    if isinstance(tokenizer, WordTokenizer):
        return WordTokenizer(migrated_tokenizer(tokenizer.cutter), tokenizer.vocabulary)
    if not isinstance(tokenizer, _subword_class()):
        return tokenizer
    from lexmill.subword.formats.migration import migrated

    spec = tokenizer._definition.spec
    return tokenizer if (changed := migrated(spec)) == spec else type(tokenizer)(changed)


def tokenizer_from_settings(description: dict[str, Any], *, migrate: bool = False) -> AnyTokenizer:
    """The inverse of `tokenizer_settings`.

    `migrate` is for the files of 0.1.0, whose subword tokenizers must give the ids that they gave.
    """
    kind, settings = description["kind"], dict(description["settings"])
    if kind == "vocabulary":
        cutter = tokenizer_from_settings(settings.pop("cutter"), migrate=migrate)
        return WordTokenizer(cutter, Vocabulary(**settings))
    if kind == "lexer":
        return Lexer.from_settings(settings)
    if kind == "splitter":
        return Splitter.from_settings(settings)
    if kind == "subword":
        from lexmill.subword.formats.migration import migrated

        return _subword_class()(migrated(settings) if migrate else settings)
    raise InputError(f"there is no kind of tokenizer called {kind!r}")
