"""Documents from files, folders, links and standard input."""

from lexmill.corpus.batches import Batch, Origin
from lexmill.corpus.documents import Documents, read
from lexmill.corpus.options import FORMATS, UNITS
from lexmill.corpus.report import ReadError, ReadWarning

__all__ = ["FORMATS", "UNITS", "Batch", "Documents", "Origin", "ReadError", "ReadWarning", "read"]
