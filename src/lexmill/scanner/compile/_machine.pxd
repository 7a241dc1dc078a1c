cdef enum:
    UNTRACKED = -1
    MAX_DEPTH = 5  # so the cursor goes back at most 4 slots, which a step's three bits can say

cdef struct State:
    int start  # the DFA state for a fresh entry
    int cursor  # the entry whose slot was written last; -1 if that token is finished
    int depth  # the number of entries
    int entries[MAX_DEPTH + 1]
