"""The parts of reading a tokenizer's file that are too slow in Python."""

from typing import Any

import cython
from cython.cimports.libc.math import fabs, floor, fma, log10, nextafter, pow, rint
from cython.cimports.libc.stdint import int64_t, uint64_t

VARINT = cython.declare(cython.int, 0)
FIXED_64 = cython.declare(cython.int, 1)
SIZED = cython.declare(cython.int, 2)
FIXED_32 = cython.declare(cython.int, 5)


def protobuf_fields(message: bytes) -> list[tuple[int, Any]]:
    """Each field's number and value: an `int`, a `float` for four bytes, or else `bytes`."""
    fields: list[tuple[int, Any]] = []
    position: cython.Py_ssize_t = 0
    while position < len(message):
        tag: uint64_t = _varint(message, cython.address(position))
        wire: cython.int = tag & 7
        if wire == VARINT:
            fields.append((tag >> 3, _varint(message, cython.address(position))))
            continue
        size: uint64_t = 4 if wire == FIXED_32 else 8
        if wire == SIZED:
            size = _varint(message, cython.address(position))
        if wire not in (FIXED_32, FIXED_64, SIZED) or size > cython.cast(
            uint64_t, len(message) - position
        ):
            raise ValueError("the protocol buffer is damaged or cut short")
        start: cython.p_const_char = cython.cast(cython.p_const_char, message) + position
        value = cython.cast(cython.p_float, start)[0] if wire == FIXED_32 else None
        fields.append((tag >> 3, start[:size] if value is None else value))
        position += size
    return fields


def sentencepiece_pieces(messages: list[bytes]) -> tuple[list[str], list[float], list[int]]:
    """The text, score and kind of each piece, which are its fields 1, 2 and 3."""
    texts: list[str] = []
    scores: list[float] = []
    kinds: list[int] = []
    number: cython.long
    for message in messages:
        fields: list[Any] = [None, b"", 0.0, 1]
        for number, value in protobuf_fields(message):
            if 1 <= number <= 3:
                fields[number] = value
        text: bytes = fields[1]
        texts.append(text.decode("utf-8"))
        scores.append(fields[2])
        kinds.append(fields[3])
    return texts, scores, kinds


@cython.cfunc
@cython.exceptval(check=True)
def _varint(message: bytes, position: cython.pointer[cython.Py_ssize_t]) -> uint64_t:
    value: uint64_t = 0
    shift: cython.int
    for shift in range(0, 64, 7):
        if position[0] >= len(message):
            break
        byte: uint64_t = message[position[0]]
        position[0] += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("the protocol buffer is damaged or cut short")


def as_rust_reads(scores: cython.double[::1]) -> None:
    """Change each number to what `tokenizers` reads from its shortest decimal form.

    Its JSON parser rounds the digits to a double and then divides, which may be off in the last
    bit. That bit decides between two ways to cut a word into the same tokens in another order.
    """
    index: cython.Py_ssize_t
    digits: cython.int
    for index in range(len(scores)):
        value: cython.double = fabs(scores[index])
        if not 1e-6 < value < 1e14:
            continue
        scale: cython.double = pow(10, 13 - floor(log10(value)))
        for digits in range(15, 18):
            scale *= 10
            # The product, exactly, is `even` + `rest`.
            even: cython.double = 2 * floor(value * scale / 2)
            rest: cython.double = fma(value, scale, -even)
            if (
                digits == 17
                or 2 * fabs(rest - rint(rest)) < (nextafter(value, 1e15) - value) * scale
            ):
                break
        whole: int64_t = cython.cast(int64_t, even) + cython.cast(int64_t, rint(rest))
        scores[index] = whole / scale if scores[index] > 0 else -whole / scale
