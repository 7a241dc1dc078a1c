# Structures and constants that the lexer's kernels share.

from lexmill.core.typedefs cimport *

# A span's kind is its rule's id, or else one of these counted from the first id after the rules'.
# All but INDENT and DEDENT are faults: spans, such as a `)` with no `(`, that become a LexError
# or an ERROR token.
cdef enum:
    UNMATCHED = 0
    INDENT
    DEDENT
    STRAY_POP
    OPEN_MODE
    STRAY_BRACKET
    OPEN_BRACKET
    BAD_DEDENT
    MIXED_TABS
    TOO_DEEP
    UNMATCHED_IN_MODE  # plus the mode's number

# What becomes of a kind of span.
cdef enum:
    PLAIN = 0
    CONVERT
    FAULT

cdef enum:
    MAX_NESTING = 10000
    # No token is taken from the last characters of a window on a file: more text may change it.
    MARGIN = 256

# The rules of all modes, each mode's gap included, are numbered in one run.
cdef struct ModeRule:
    int32_t kind
    int32_t pops  # 0 or 1, as `pushes` is
    int32_t pushes
    int32_t target  # the mode that it pushes
    int32_t mode  # the mode that it belongs to
    int32_t kept  # 0 if its tokens are skipped

# What a kind means to indentation. A pair of brackets goes by its closer's number, from 1.
cdef struct Role:
    int32_t ends_line
    int32_t awaits  # the pair that it opens, or 0
    int32_t closes  # the pair that it closes, or 0
    int32_t nesting  # 1 for an opener, -1 for a closer

# An open mode, bracket or block. `value` is the mode, the awaited closer, or the block's column.
cdef struct Level:
    int64_t position  # where it was opened
    int64_t value
    int64_t length  # of a block's indentation, in characters

# `levels[0]` is the outermost level, all zeros, and `levels[depth]` the innermost.
cdef struct Stack:
    Level* levels
    intp_t depth
    intp_t capacity
