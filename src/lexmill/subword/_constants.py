"""The constants of the kernels that plain Python needs too; see each structs.pxd."""

from cython.cimports.lexmill.subword import structs
from cython.cimports.lexmill.subword.normalize import structs as normalize
from cython.cimports.lexmill.subword.pretokenize import structs as pretokenize

NO_ID: int = structs.NO_ID
NO_SYMBOL: int = structs.NO_SYMBOL
LONGEST_PIECE: int = structs.LONGEST_PIECE
COMBINES_BACKWARD: int = normalize.COMBINES_BACKWARD
CLASS_ZERO: int = normalize.CLASS_ZERO
SIMPLE_CLASS: int = normalize.SIMPLE_CLASS
STARTER: int = normalize.STARTER
COMBINES_FORWARD: int = normalize.COMBINES_FORWARD
AS_SCANNED: int = pretokenize.AS_SCANNED
MERGED_WITH_PREVIOUS: int = pretokenize.MERGED_WITH_PREVIOUS
MERGED_WITH_NEXT: int = pretokenize.MERGED_WITH_NEXT
CONTIGUOUS: int = pretokenize.CONTIGUOUS
EVERY_GROUP: int = pretokenize.EVERY_GROUP
ALL_BUT_LAST_GROUP: int = pretokenize.ALL_BUT_LAST_GROUP
EMPTY_BEFORE_GROUPS: int = pretokenize.EMPTY_BEFORE_GROUPS
IGNORED: int = pretokenize.IGNORED
SINGLE_WORD: int = pretokenize.SINGLE_WORD
STRIPS_LEFT: int = pretokenize.STRIPS_LEFT
STRIPS_RIGHT: int = pretokenize.STRIPS_RIGHT
