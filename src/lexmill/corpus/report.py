"""What went wrong in reading, and what was passed over."""

import warnings
from dataclasses import dataclass, field

from lexmill.core.errors import InputError
from lexmill.display import counted, printable

EXAMPLES = 10


class ReadError(InputError):
    """An input cannot be read as asked."""


class ReadWarning(UserWarning):
    """Reading went on, but some rows or files gave no text."""


def error_at(source: str, line: int | None, problem: str) -> ReadError:
    return ReadError(f"{place(source, line)}: {problem}")


def place(source: str, number: int | None, unit: str = "line") -> str:
    return printable(source) + ("" if number is None else f", {unit} {number}")


def listed(items: list[str], total: int, most: int = EXAMPLES, separator: str = ", ") -> str:
    rest = total - len(items[:most])
    return separator.join(items[:most]) + (f" and {rest:,} more" if rest else "")


@dataclass
class Report:
    """The counts of one pass over the inputs."""

    documents: int = 0
    missing: int = 0  # Rows with no value, read as empty documents.
    skipped: int = 0  # Broken rows left out on request.
    first_skipped: list[str] = field(default_factory=list)
    titles: int = 0  # Rows above the headers of tables.
    titled_files: list[str] = field(default_factory=list)
    binary_files: list[str] = field(default_factory=list)
    empty_files: list[str] = field(default_factory=list)

    def skip(self, where: str) -> None:
        self.skipped += 1
        if len(self.first_skipped) < EXAMPLES:
            self.first_skipped.append(where)

    def add(self, later: "Report") -> None:
        self.documents += later.documents
        self.missing += later.missing
        self.skipped += later.skipped
        self.first_skipped = (self.first_skipped + later.first_skipped)[:EXAMPLES]
        self.titles += later.titles
        self.titled_files += later.titled_files
        self.binary_files += later.binary_files
        self.empty_files += later.empty_files

    def warn(self) -> None:
        for note in self.notes():
            warnings.warn(note, ReadWarning, stacklevel=4)

    def notes(self) -> list[str]:
        """A sentence for each thing that the user would not otherwise see."""
        notes = []
        if self.missing:
            notes.append(f"Kept {counted(self.missing, 'missing value')} as empty text.")
        if self.skipped:
            places = listed(self.first_skipped, self.skipped, separator="; ")
            notes.append(f"Skipped {counted(self.skipped, 'broken row')}: {places}")
        if self.titles:
            count = counted(self.titles, "title row")
            notes.append(f"Passed over {count} at the top of {_names(self.titled_files)}")
        if self.binary_files:
            count = counted(len(self.binary_files), "binary file")
            notes.append(f"Left out {count}: {', '.join(map(printable, self.binary_files))}")
        if self.empty_files:
            notes.append(f"Found no documents in {_names(self.empty_files)}")
        return notes


def _names(files: list[str]) -> str:
    return listed([*map(printable, files)], len(files))
