# What a split does with its delimiters.
cdef enum:
    AS_SCANNED
    MERGED_WITH_PREVIOUS
    MERGED_WITH_NEXT
    CONTIGUOUS

# The options of an added token.
cdef enum:
    IGNORED = 1
    SINGLE_WORD = 2
    STRIPS_LEFT = 4
    STRIPS_RIGHT = 8
