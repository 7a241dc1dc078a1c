"""The marks that cut a line of CSV or TSV into cells."""

import importlib.util
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from lexmill.corpus.blocks import MAX_ROW_BYTES
from lexmill.corpus.options import Options

SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}  # The likeliest first.
NO_SEPARATOR = "\x1f"  # In a table of one column, commas are part of the text.
ESCAPE_ADVICE = (
    "If a backslash escapes its quotes, as in Spark's files, "
    "give --escape '\\' (escape= in Python)."
)


def _own_csv() -> Any:
    """Our own instance of the module behind `csv`, so that the process keeps its cell limit."""
    spec: Any = importlib.util.find_spec("_csv")
    module: Any = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(4 * MAX_ROW_BYTES)
    return module


csv = _own_csv()


class Dialect(NamedTuple):
    separator: str
    quote: str | None  # None if quotes are just text.
    escape: str | None
    padded: bool = False  # A space follows every separator.

    @classmethod
    def of(cls, separator: str, options: Options) -> "Dialect":
        quote = None if options.quotes is False else options.quote or '"'
        # A quote that escapes itself is the usual doubling.
        return cls(separator, quote, None if options.escape == quote else options.escape)

    def reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        return csv.reader(
            map(self._with_lone_escapes_doubled, lines) if self.escape else lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def advice(self, text: str) -> str:
        """The option under which a row that seems broken may be whole; empty if there is none."""
        if self.quote and not self.escape and f"\\{self.quote}" in text:
            return ESCAPE_ADVICE
        # The first cell that opens with an apostrophe is enough to go by, in linear time.
        opening = re.search(rf"(?:^|{re.escape(self.separator)}) ?'", text)
        closing = re.compile(rf"'(?:{re.escape(self.separator)}|\r?$)", re.MULTILINE)
        if self.quote != "'" and opening and closing.search(text, opening.end()):
            return 'If apostrophes wrap its cells, give --quote "\'" (quote= in Python).'
        return ""

    def _with_lone_escapes_doubled(self, line: str) -> str:
        """`csv` would drop the backslash of C:\\dir, which Spark leaves bare outside quotes."""
        escape = self.escape or ""
        # Where cells are quoted, no writer needs to escape a separator or a line end.
        marks = (escape, self.quote) if self.quote else (escape, self.separator, "\r", "\n")
        return re.sub(
            f"{re.escape(escape)}(.?)",
            lambda found: found[0] if found[1] in marks else escape + found[0],
            line,
            flags=re.DOTALL,
        )
