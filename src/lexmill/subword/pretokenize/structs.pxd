# What a split does with its delimiters.
cdef enum:
    AS_SCANNED
    MERGED_WITH_PREVIOUS
    MERGED_WITH_NEXT
    CONTIGUOUS

# What a pattern that groups digits from the right matches; see `patterns/digit_groups.py`.
cdef enum:
    EVERY_GROUP
    ALL_BUT_LAST_GROUP
    EMPTY_BEFORE_GROUPS

# The options of an added token.
cdef enum:
    IGNORED = 1
    SINGLE_WORD = 2
    STRIPS_LEFT = 4
    STRIPS_RIGHT = 8
