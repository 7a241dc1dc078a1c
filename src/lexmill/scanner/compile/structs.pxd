# Structures and constants of the kernels that turn an NFA into a DFA.

cdef enum:
    READ = 0
    ALERT  # a READ that ends all other threads of its rule
    ACCEPT
    FORK
    AHEAD
    BEHIND
    ENTER_LOOP
    END_LOOP

# READ, AHEAD and BEHIND go to `target` for the classes of mask number `other`. FORK prefers
# `target` to `other`. END_LOOP goes to `target` for another round, and to `other` to leave.
cdef struct Step:
    int action
    int rule
    int target
    int other

# A step to be visited, and the number of loops entered since the last character.
cdef struct Visit:
    int step
    int fresh

# A list of threads, as its last thread and the list before that one. Link 0 is the empty list.
cdef struct Link:
    int thread
    int earlier
    int latest  # the link last made from this one
