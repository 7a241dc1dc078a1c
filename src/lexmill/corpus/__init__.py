"""Documents from files, folders, links and standard input."""

from lexmill.corpus.batches import Batch, Origin
from lexmill.corpus.documents import Documents, read
from lexmill.corpus.options import DTYPES, FORMATS, PER_CHOICES, SHARD_TOKENS
from lexmill.corpus.outputs import check_local, without_outputs
from lexmill.corpus.report import ReadError, ReadWarning
from lexmill.corpus.sources import PAGE_SUFFIXES

__all__ = [
    "DTYPES",
    "FORMATS",
    "PAGE_SUFFIXES",
    "PER_CHOICES",
    "SHARD_TOKENS",
    "Batch",
    "Documents",
    "Origin",
    "ReadError",
    "ReadWarning",
    "check_local",
    "read",
    "without_outputs",
]
