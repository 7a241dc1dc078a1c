# What the scanner's kernels share. `compile/_machine.py` explains the machine.

from lexmill.core.simd.structs cimport ADVANCE, KIND_SHIFT, STEP_MASK, Run
from lexmill.core.structs cimport BLOCK
from lexmill.core.typedefs cimport *

cdef enum:
    DEAD = 0  # the DFA state from which nothing matches
    NO_RULE = -1
    ENOUGH_SPANS = 256  # with so many, `Reader.read` begins no further block
    MAX_SPANS = BLOCK + ENOUGH_SPANS + 2  # the most that it gives

# A row of moves for each state, with a column for each class of character. A row goes by its offset.
cdef struct Machine:
    const uint64_t* moves
    const uint32_t* first_rows  # where a token begins, after a character of each class

# A move:   bits 63-32   16           15-3   2-0
#           next row     stop flag    kind   step
#
# The low 16 bits are its output code: move the cursor by the signed step, and record there that a
# token of this kind ends before this character. The step 2, which cannot occur, stands for GIVE_UP.
#
# A last column is for the end of a block. In its code, and in that of a GIVE_UP, the place of the
# kind holds how many slots of the output are unfinished.
cdef enum:
    GIVE_UP = 2
    CODE_BITS = 16
    MACHINE_KINDS = 1 << (CODE_BITS - KIND_SHIFT)
    STOP_SHIFT = 16  # the token does end here, and is of a kind that stops the machine
    ROW_SHIFT = 32
