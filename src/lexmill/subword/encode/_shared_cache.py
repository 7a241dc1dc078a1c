"""The slots of a word cache, which all threads share, and how they grow and stay bounded.

Slots never change size. Full ones are replaced, under the GIL, by a larger copy or by empty ones.
A thread that is still on the old slots goes on undisturbed until it needs room or its call ends.
What it adds meanwhile is lost, which costs only time.
"""

import cython
from cython import cast, declare, void
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable._slots import Slots
from cython.cimports.lexmill.wordtable._table import WordTable
from cython.cimports.libc.math import pow

FIRST_WORDS = declare(intp_t, 1 << 8)
# A text of n bytes has about n to this power different words (Heaps' law).
HEAPS_EXPONENT = declare(float64_t, 0.72)


class SharedCache:
    def __init__(self) -> None:
        self.slots = Slots(FIRST_WORDS)

    def expect(self, size: intp_t) -> int_t:
        """Make room for the words of this much text, since growing by steps takes longer."""
        words: intp_t = min(cast(intp_t, pow(size, HEAPS_EXPONENT)), MOST_WORDS)
        return _grow(self, words) if 2 * words > self.slots.capacity else 0

    def make_room(self, table: WordTable, count: intp_t) -> int_t:
        """Put a table, which has no unfinished slot, on slots to which it can add so many words."""
        self.limit_bytes()
        table.use(self.slots)
        while not table.has_room(count):
            if self.slots.capacity >= 2 * MOST_WORDS:
                self.slots = Slots(MOST_WORDS)
            else:
                _grow(self, self.slots.words_when_grown())
            table.use(self.slots)
        return 0

    def take_back_room(self, table: WordTable) -> void:
        """From a table that is dropped, as after an error."""
        if table.number == self.slots.number:
            self.slots.release(table.room)

    def limit_bytes(self) -> int_t:
        if self.slots.arena.size > MOST_BYTES:
            self.slots = Slots(self.slots.capacity // 2)
        return 0


@cython.cfunc
@cython.exceptval(-1)
def _grow(cache: SharedCache, words: intp_t) -> int_t:
    """It copies under the GIL, so that other threads wait for the result."""
    old = cache.slots
    new: Slots = Slots(words, old.arena)
    if cache.slots is old:  # Allocating may have let another thread run.
        new.copy(old)
        cache.slots = new
    return 0
