"""What the readers of all formats share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias
from unicodedata import normalize

from lexmill.corpus.batches import Rows, Texts
from lexmill.corpus.blocks import Block, LineBlocks
from lexmill.corpus.extents import Extent, extent_blocks
from lexmill.corpus.options import Options
from lexmill.corpus.report import ReadError, Report, error_at, listed, place
from lexmill.corpus.streams import Stream

DEFAULT_FIELD = "text"
LISTED_FIELDS = 100
LISTED_NAME_LENGTH = 60

Part: TypeAlias = tuple[Texts, Rows]
# From a text in blocks of any shape to the same text in fragments that can be worked on apart.
Fragmenter: TypeAlias = Callable[[Iterable[str]], Iterable[str]]


@dataclass
class ReadContext:
    """One pass over one source, or over one `extent` of it."""

    stream: Stream
    format: str
    options: Options
    report: Report
    cut: Fragmenter | None = None
    extent: Extent | None = None

    @property
    def field(self) -> str | int:
        field = DEFAULT_FIELD if self.options.field is None else self.options.field
        return int(field) if isinstance(field, str) and re.fullmatch(r"\d{1,18}", field) else field

    @property
    def depth(self) -> int:
        """How many records deep the field may lie, as `meta.text` lies one."""
        return str(self.field).count(".")

    def blocks(self) -> Iterator[Block]:
        if self.extent:
            return extent_blocks(self.stream, self.extent)
        return iter(LineBlocks(self.stream, self.options.encoding))

    def error(self, line: int | None, problem: str) -> ReadError:
        return error_at(self.stream.name, line, problem)

    def broken(self, number: int, problem: str, unit: str = "line", advice: str = "") -> None:
        """Stop at a broken row, or count it if the caller asked to go on.

        `advice` is a way to read the row after all. It takes the place of the usual remedy.
        """
        where = place(self.stream.name, number, unit)
        if not self.options.skip_broken:
            remedy = advice or "Mend the row, or leave such rows out with --skip-broken."
            raise ReadError(f"{where}: {problem}. {remedy}") from None
        self.report.skip(where)

    def column(self, names: Sequence[str], advice: str = "") -> int:
        """The index of the wanted field among `names`."""
        # Digits given as text are a name if there is such a name.
        by_name = self.options.field in names
        if isinstance(self.field, int) and 1 <= self.field <= len(names) and not by_name:
            return self.field - 1
        found = named(str(self.field), names)
        if len(found) == 1:
            return found[0]
        labels = [f"{n} {name[:LISTED_NAME_LENGTH]!r}" for n, name in enumerate(names, 1) if name]
        raise self.error(
            None,
            f"{'several fields match' if found else 'there is no field'} {self.field!r}. "
            f"The fields are: {listed(labels, len(labels), LISTED_FIELDS) or 'none'}. "
            f"Pick one by name or number with --field (field= in Python).{advice}",
        )


def named(name: str, names: Sequence[str]) -> list[int]:
    """Where `name` stands: as spelled or, failing that, but for letter case and spaces."""
    exact = [index for index, other in enumerate(names) if other == name]
    return exact or [index for index, other in enumerate(names) if folded(other) == folded(name)]


def folded(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())
