"""The end of a chain of steps, where words are counted."""

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer, bytes_buffer
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.texts import Texts
from cython.cimports.lexmill.subword.kernels.layout import NO_ID, Piece
from cython.cimports.lexmill.subword.kernels.split import Split
from cython.cimports.lexmill.subword.kernels.steps import Step
from cython.cimports.lexmill.vocabulary.kernels.counter import WordCounter
from cython.cimports.libc.stdint import int64_t


@cython.final
@cython.cclass
class CountingStep(Step):
    """Counts the words that `split` cuts each piece into. `text_bytes` is the size of the texts."""

    split: Split
    counter = cython.declare(WordCounter, visibility="readonly")
    text_bytes = cython.declare(int64_t, visibility="public")

    def __init__(self, split: Split) -> None:
        self.split = split
        self.counter = WordCounter()

    def add_texts(self, texts: Texts, front: Step) -> None:
        """Feed the texts to the first step of the chain."""
        scratch: Buffer = bytes_buffer(0)
        text = cython.declare(Text)
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(texts.count):
                texts.utf8(index, scratch, cython.address(text))
                piece: Piece = Piece(text.data, text.length, cython.NULL, NO_ID, True)
                front.feed(cython.address(piece))
                self.text_bytes += text.length

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: cython.pointer[cython.const[Piece]]) -> cython.int:
        self.split.open(piece, 0)
        count: cython.Py_ssize_t = self.split.read()
        while count:
            starts: cython.pointer[int64_t] = self.split.reader.starts
            ends: cython.pointer[int64_t] = self.split.reader.ends
            self.counter.count_spans(piece.data, piece.length, starts, ends, count)
            count = self.split.read()
        return 0
