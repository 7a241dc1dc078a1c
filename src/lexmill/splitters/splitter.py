from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from lexmill.core.errors import InputError
from lexmill.scanner import Pattern, Scanner, Spans, source_of
from lexmill.scanner.run._strings import Splitting
from lexmill.splitters.catalog import STYLES, checked_options
from lexmill.splitters.styles import Style, scanner_for

if TYPE_CHECKING:
    import pyarrow as pa


class Splitter(Splitting):
    """Cuts prose into tokens, in a named style or by a pattern.

    >>> Splitter("words").split("Don't panic!")
    ["Don't", 'panic', '!']
    >>> Splitter("treebank", keep_hyphenated=True).split("Don't second-guess!")
    ['Do', "n't", 'second-guess', '!']

    style: `words`, `whitespace`, `punctuation`, `characters`, `treebank` or `sentences`.
    options: `treebank` takes `keep_contractions`, `keep_hyphenated`, `abbreviations` and
        `exceptions`; `sentences` takes `abbreviations` and `split_lines`.
    """

    __module__ = "lexmill"
    __slots__ = ("_scanner", "_settings", "_types")

    def __init__(self, /, style: str = "words", **options: Any) -> None:
        name = str(style).lower()
        if name not in STYLES:
            raise InputError(
                f"there is no style {style!r}; choose one of {', '.join(STYLES)}, "
                "or give a pattern to Splitter.matching or Splitter.at"
            )
        options = checked_options(name, options)
        self._adopt(STYLES[name](**options), style=name, **options)

    @classmethod
    def matching(cls, pattern: Pattern) -> Self:
        """The pattern's matches are the tokens, as with `findall`.

        >>> Splitter.matching("[0-9]+").split("4 by 12")
        ['4', '12']
        """
        source = source_of(pattern)
        return cls.__new__(cls)._adopt(Style((("match", source),)), matching=source)

    @classmethod
    def at(cls, pattern: Pattern, *, keep: bool = False) -> Self:
        """The pattern's matches are the delimiters, tokens too if `keep`. No token is empty.

        >>> Splitter.at(",", keep=True).split("a,b")
        ['a', ',', 'b']
        """
        source = source_of(pattern)
        skip = () if keep else ("delimiter",)
        style = Style((("delimiter", source),), skip, between="text")
        return cls.__new__(cls)._adopt(style, at=source, keep=bool(keep))

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        """The splitter whose `settings` these are.

        >>> Splitter.from_settings({"style": "sentences", "split_lines": True})
        Splitter('sentences', split_lines=True)
        """
        options = dict(settings)
        if options.keys() == {"matching"}:
            return cls.matching(options["matching"])
        if options.keys() - {"keep"} == {"at"}:
            return cls.at(options.pop("at"), **options)
        if "style" not in options:
            raise InputError(f"{settings!r} is no splitter; pass what `Splitter.settings` gives")
        return cls(**options)

    def _adopt(self, rules: Style, /, **settings: Any) -> Self:
        self._scanner: Scanner = scanner_for(rules, built_in="style" in settings)
        self._set_tables(self._scanner.tables)
        self._types = rules.types
        self._settings = settings
        return self

    @property
    def settings(self) -> dict[str, Any]:
        """What defines this splitter, as data that JSON can hold."""
        items = self._settings.items()
        return {name: list(value) if isinstance(value, list) else value for name, value in items}

    @property
    def types(self) -> tuple[str, ...]:
        """The kind of token for each id that `scan` gives."""
        return self._types

    @property
    def scanner(self) -> Scanner:
        """For lexmill's own kernels; no part of the public interface."""
        return self._scanner

    def scan(self, text: str) -> Spans:
        """The tokens of `text` as arrays: `ids`, which index `types`, and `starts` and `ends`.

        >>> Splitter().scan("Hi, you").starts.tolist()
        [0, 2, 4]
        """
        return self._scanner.scan(text)

    def split_batch(
        self, texts: Iterable[str | None], *, threads: int | None = None
    ) -> "pa.ListArray | pa.LargeListArray":
        """A list of tokens for each text of a list, or of an Arrow, pandas or Polars column.

        A missing text has no tokens. All cores are used, unless `threads` says how many.

        >>> Splitter().split_batch(["a b", None]).to_pylist()
        [['a', 'b'], []]
        """
        from lexmill.splitters.columns import split_column

        return split_column(self._scanner, texts, threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_settings, (self._settings,)

    def __repr__(self) -> str:
        (form, first), *options = self._settings.items()
        arguments = ", ".join([repr(first), *(f"{name}={value!r}" for name, value in options)])
        return f"Splitter({arguments})" if form == "style" else f"Splitter.{form}({arguments})"
