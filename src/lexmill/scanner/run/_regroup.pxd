from lexmill.core.simd.structs cimport SpanArrays
from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *

# Piece k is the last piece of a match of rule k. Pieces that come earlier follow the rules'.
cdef struct Piece:
    int kind
    int length  # in characters; a first piece takes what is left
    int earlier  # how many pieces of the match lie before this one
    int previous  # the number of the nearest of those

# A row for each state, and in it a step for each kind.
cdef struct JoinStep:
    int row  # the offset of the next state's
    int action

cdef enum:
    EXTEND = 0
    BEGIN = 1

# What joining carries from one block to the next. `start` is negative until a span is begun.
cdef struct OpenSpan:
    int row
    int64_t start
    int64_t end

cdef intp_t cut_spans(
    Piece* pieces, Text* text, SpanArrays spans, intp_t first, intp_t count
) noexcept nogil
cdef intp_t join_spans(
    JoinStep* steps, OpenSpan* carried, SpanArrays spans, intp_t count, bint ends_text
) noexcept nogil
