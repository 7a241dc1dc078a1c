"""The end of a chain of steps, where words are counted."""

import cython
from cython import NULL, address, declare, pointer
from cython.cimports.lexmill.core._buffer import Buffer, bytes_buffer
from cython.cimports.lexmill.core._texts import Texts
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Step
from cython.cimports.lexmill.subword.pretokenize._split import Split
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.lexmill.wordtable._counter import WordCounter


@cython.final
@cython.cclass
class CountingStep(Step):
    """Counts the words that `split` finds in each piece. `text_bytes` is the size of the texts."""

    split: Split
    counter = declare(WordCounter, visibility="readonly")
    text_bytes = declare(int64_t, visibility="public")

    def __init__(self, split: Split) -> None:
        self.split = split
        self.counter = WordCounter()

    def add_texts(self, texts: Texts, front: Step) -> None:
        """Feed the texts to the first step of the chain."""
        scratch: Buffer = bytes_buffer(0)
        text = declare(Text)
        index: intp_t
        with cython.nogil:
            for index in range(texts.count):
                texts.utf8(index, scratch, address(text))
                piece: Piece = Piece(text.data, text.length, NULL, NO_ID, True)
                front.feed(address(piece))
                self.text_bytes += text.length

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: pointer[Piece]) -> int_t:
        self.split.open(piece)
        count = self.split.read()
        while count:
            starts = self.split.reader.starts
            ends = self.split.reader.ends
            self.counter.count_spans(piece.data, piece.length, starts, ends, count)
            count = self.split.read()
        return 0
