"""The constants of layout.pxd that plain Python needs too."""

from cython.cimports.lexmill.subword import structs as layout

NO_ID: int = layout.NO_ID
NO_SYMBOL: int = layout.NO_SYMBOL
LONGEST_PIECE: int = layout.LONGEST_PIECE
BINDS: int = layout.BINDS
LETS_GO: int = layout.LETS_GO
LOOSE: int = layout.LOOSE
STANDS_ALONE: int = layout.STANDS_ALONE
HOLDS_ON: int = layout.HOLDS_ON
AS_SCANNED: int = layout.AS_SCANNED
MERGED_WITH_PREVIOUS: int = layout.MERGED_WITH_PREVIOUS
MERGED_WITH_NEXT: int = layout.MERGED_WITH_NEXT
CONTIGUOUS: int = layout.CONTIGUOUS
IGNORED: int = layout.IGNORED
SINGLE_WORD: int = layout.SINGLE_WORD
STRIPS_LEFT: int = layout.STRIPS_LEFT
STRIPS_RIGHT: int = layout.STRIPS_RIGHT
