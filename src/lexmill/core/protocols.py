"""What the lower layers ask of a corpus, which they do not know."""

from collections.abc import Iterator
from typing import Any, Protocol, TypeGuard, runtime_checkable


@runtime_checkable
class DocumentSource(Protocol):
    """Gives documents in bulk, as what `lexmill.read` returns does."""

    def text_columns(self) -> Iterator[Any]:
        """Lists of `str`, or Arrow arrays of strings whose UTF-8 is already checked."""


def is_document_source(documents: object) -> TypeGuard[DocumentSource]:
    """Unlike `isinstance`, `issubclass` remembers its answer, which counts when a text is short."""
    return issubclass(type(documents), DocumentSource)
