"""The parts of reading a tokenizer's file that are too slow in Python."""

from typing import Any

import cython
import numpy as np
from cython import address, bint, cast, declare, pointer
from cython.cimports.lexmill.core._buffer import Buffer, int64_buffer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.libc.math import fabs, floor, fma, log10, nextafter, pow, rint
from cython.cimports.libc.string import memcpy

from lexmill.core.errors import InputError

# The wire types of protocol buffers.
VARINT = declare(uint8_t, 0)
FIXED_64 = declare(uint8_t, 1)
SIZED = declare(uint8_t, 2)
FIXED_32 = declare(uint8_t, 5)
# The tags of a SentencePiece model's pieces, and of a piece's fields.
PIECE = declare(uint64_t, 1 << 3 | SIZED)
TEXT = declare(uint64_t, 1 << 3 | SIZED)
SCORE = declare(uint64_t, 2 << 3 | FIXED_32)
KIND = declare(uint64_t, 3 << 3 | VARINT)

BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
NO_DIGIT = declare(uint8_t, 0xFF)
LARGEST_RANK = declare(int64_t, 1 << 40)

# `value` is a number, or the length of the bytes that end at `end`.
Field = cython.struct(tag=uint64_t, value=uint64_t, end=intp_t)


def protobuf_fields(message: bytes, skipping_pieces: bint = False) -> dict[int, Any]:
    """Each field's `int` or `bytes`, by its number."""
    fields: dict[int, Any] = {}
    field: Field = Field(0, 0, 0)
    while field.end < len(message):
        field = _field(message, field.end, len(message))
        if field.tag & 7 == VARINT:
            fields[field.tag >> 3] = field.value
        elif not (skipping_pieces and field.tag == PIECE):
            fields[field.tag >> 3] = message[field.end - field.value : field.end]
    return fields


def sentencepiece_pieces(model: bytes) -> tuple[WordList, Any, Any]:
    """The text, the score and the kind of each piece."""
    data: bytes_t = model
    texts: WordList = WordList(len(model) // 12, len(model) // 2)
    scores: Buffer = Buffer(np.float32, len(model) // 12)
    kinds: Buffer = Buffer(np.uint8, len(model) // 12)
    piece: Field = Field(0, 0, 0)
    while piece.end < len(model):
        piece = _field(data, piece.end, len(model))
        if piece.tag != PIECE:
            continue
        text: Field = Field(0, 0, 0)
        score: float32_t = 0
        kind: uint8_t = 1
        field: Field = Field(0, 0, piece.end - piece.value)
        while field.end < piece.end:
            field = _field(data, field.end, piece.end)
            if field.tag == TEXT:
                text = field
            elif field.tag == SCORE:
                memcpy(address(score), data + field.end - field.value, field.value)
            elif field.tag == KIND:
                kind = field.value if field.value < 0x100 else 0
        if text.value == 0 or data[text.end - text.value] & 0xC0 == 0x80:
            raise InputError(f"piece {texts.count} has no text, or half a character")
        texts.append(data + text.end - text.value, text.value)
        scores.append(address(score), 1)
        kinds.append(address(kind), 1)
    return texts, scores.finish(), kinds.finish()


@cython.cfunc
@cython.inline
def _field(data: bytes_t, position: intp_t, limit: intp_t) -> Field:
    tag = _varint(data, address(position), limit)
    wire: uint8_t = tag & 7
    value: uint64_t = 4 if wire == FIXED_32 else 8
    if wire in (VARINT, SIZED):
        value = _varint(data, address(position), limit)
    if wire == VARINT:
        return Field(tag, value, position)
    if wire not in (FIXED_32, FIXED_64, SIZED) or value > cast(uint64_t, limit - position):
        raise InputError("the SentencePiece model is damaged or cut short")
    return Field(tag, value, position + value)


@cython.cfunc
@cython.inline
@cython.exceptval(check=True)
def _varint(data: bytes_t, position: pointer[intp_t], limit: intp_t) -> uint64_t:
    value: uint64_t = 0
    shift: int_t
    for shift in range(0, 64, 7):
        if position[0] >= limit:
            break
        byte: uint64_t = data[position[0]]
        position[0] += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise InputError("the SentencePiece model is damaged or cut short")


def rank_lines(content: bytes) -> tuple[WordList, Any]:
    """The bytes and the rank on each line of a rank file."""
    digit_values = bytes([BASE64.find(byte) & NO_DIGIT for byte in range(256)])
    digits: bytes_t = digit_values
    tokens: WordList = WordList(len(content) // 14, len(content))
    ranks: Buffer = int64_buffer(len(content) // 14)
    # Every loop below stops at the NUL that follows the content of a `bytes`.
    start: bytes_t = content
    at = _after_blanks(start, True)
    while at < start + len(content):
        line = at
        at = _read_base64(at, digits, tokens)
        number = _after_blanks(at, False)
        sound: bint = number > at and ((at - line) % 4 == 0 or line[0] == ord("="))
        rank: int64_t = 0
        at = number
        while ord("0") <= at[0] <= ord("9"):
            rank = min(10 * rank + at[0] - ord("0"), LARGEST_RANK)
            at += 1
        sound &= at > number
        at = _after_blanks(at, False)
        if not sound or (at < start + len(content) and at[0] not in b"\r\n"):
            place = len(content[: line - start + 1].splitlines())
            raise InputError(f"line {place} is not a token in base64 and a rank")
        ranks.append(address(rank), 1)
        at = _after_blanks(at, True)
    return tokens, ranks.finish()


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _after_blanks(at: bytes_t, across_lines: bint) -> bytes_t:
    while at[0] in b" \t" or (across_lines and at[0] in b"\r\n"):
        at += 1
    return at


@cython.cfunc
@cython.inline
def _read_base64(at: bytes_t, digits: bytes_t, tokens: WordList) -> bytes_t:
    """Add a word to `tokens`, which has room for it; return the place after its padding."""
    out = tokens.data.data + tokens.data.size
    size: intp_t = 0
    held: uint32_t = 0
    bits: int_t = 0
    while digits[at[0]] != NO_DIGIT:
        held = held << 6 | digits[at[0]]
        bits += 6
        out[size] = held >> (bits & 7)
        size += bits >> 3
        bits &= 7
        at += 1
    while at[0] == ord("="):
        at += 1
    tokens.end_word(size)
    return at


def as_rust_reads(scores: float64_t[::1]) -> None:
    """Change each number to what `tokenizers` reads from its shortest decimal form.

    Its JSON parser rounds the digits to a double and then divides, which may be off in the last
    bit. That bit decides between two ways to split a word into the same tokens in another order.
    """
    index: intp_t
    digits: int_t
    for index in range(len(scores)):
        value = fabs(scores[index])
        if not 1e-6 < value < 1e14:
            continue
        scale = pow(10, 13 - floor(log10(value)))
        for digits in range(15, 18):
            scale *= 10
            # The product, exactly, is `even` + `rest`.
            even = 2 * floor(value * scale / 2)
            rest = fma(value, scale, -even)
            if (
                digits == 17
                or 2 * fabs(rest - rint(rest)) < (nextafter(value, 1e15) - value) * scale
            ):
                break
        whole = cast(int64_t, even) + cast(int64_t, rint(rest))
        scores[index] = whole / scale if scores[index] > 0 else -whole / scale
