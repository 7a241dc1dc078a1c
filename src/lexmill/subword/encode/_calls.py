"""Lends encoders to calls. It is compiled, since Python would double a short text's time."""

from typing import Any

import cython
from cython import declare
from cython.cimports.lexmill.core._pool import Pool
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.encode._encoder import Encoder

from lexmill.subword.pretokenize.added_tokens import AllowSpecial

MOST_IDLE = declare(intp_t, 32)
# An encoder's scratch grows to a few times its longest text, in bytes. Only one that has had a
# text over the first size is kept, and none that has had one over the second.
KEPT_BY_ANY = declare(intp_t, 1 << 17)
KEPT_BY_ONE = declare(intp_t, 1 << 24)


@cython.final
@cython.cclass
@cython.binding(False)  # These two make its methods as cheap to call as a list's.
@cython.always_allow_keywords(False)
class IdleEncoders(Pool):
    """A pool that keeps only so many, with only so much scratch."""

    @cython.ccall
    def put(self, encoder: Encoder) -> int_t:
        longest: intp_t = KEPT_BY_ANY if self.idle else KEPT_BY_ONE
        if encoder.longest_text <= longest and len(self.idle) < MOST_IDLE:
            self.idle.append(encoder)
        return 0


@cython.cclass
class TokenizerBase:
    """What `Tokenizer` inherits. It defines `_encode`, for all but a short `str`."""

    pipelines: object
    plain: object  # the one that allows no special token
    idle: IdleEncoders  # and its encoders
    long_text: intp_t

    def _set_pipelines(self, pipelines: Any, long_text: int) -> None:
        self.pipelines = pipelines
        self.plain = pipelines.plain
        self.idle = pipelines.plain.idle
        self.long_text = long_text

    @cython.annotation_typing(False)  # Cython's own `str` would refuse a subclass.
    def encode(
        self, text: str, *, add_special_tokens: bool = True, allow_special: AllowSpecial = False
    ) -> list[int]:
        """The ids of `text`, in the model's special-token template if `add_special_tokens`.

        A special token's spelling in the text is ordinary text, so that a document cannot end a
        prompt, unless `allow_special` is True or a set that holds it.

        >>> bpe.encode("lower"), bpe.encode("<|endoftext|>", allow_special=True)
        ([258, 69, 82], [0])
        >>> bert.encode("low"), bert.encode("low", add_special_tokens=False)
        ([2, 11, 3], [11])
        """
        if type(text) is not str or len(text) >= self.long_text:
            return self._encode(text, add_special_tokens, allow_special)
        pipeline = self.plain
        idle = declare(IdleEncoders, self.idle)
        if allow_special is not False:
            pipeline = self.pipelines.allowing(allow_special)
            idle = pipeline.idle
        encoder = declare(Encoder, idle.take() or pipeline.new_encoder())
        ids = encoder.encode(text, add_special_tokens)
        idle.put(encoder)
        return ids
