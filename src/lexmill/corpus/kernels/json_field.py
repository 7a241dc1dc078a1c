"""Takes one string field from each line of JSON Lines, and checks the syntax of the rest.

Each function reads from a place and returns the place after what it read, or NULL if that is not
what it expects. None reads past a line end, nor past the NUL that ends every `bytes`.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer, int64_buffer
from cython.cimports.lexmill.scanner.kernels.layout import Text, trailing_zeros
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcmp, memcpy, strlen, strncmp

Output = cython.struct(at=cython.p_uchar, input_end=cython.p_const_uchar)

WORD = cython.declare(cython.int, 8)
DEEPEST = cython.declare(cython.int, 64)
NOT_HEX = cython.declare(uint32_t, 0xFFFFFFFF)
ESCAPE_BYTES = cython.declare(cython.int, 6)
RUN = cython.declare(cython.int, 32)

# What a byte stands for after a backslash, and as a hexadecimal digit.
ESCAPED = cython.declare(uint8_t[256])
HEX = cython.declare(uint32_t[256])
for _code in range(256):
    ESCAPED[_code] = dict(zip(b'"\\/bfnrt', b'"\\/\b\f\n\r\t', strict=True)).get(_code, 0)
    HEX[_code] = int(chr(_code), 16) if _code in list(b"0123456789abcdefABCDEF") else NOT_HEX


def field_of_lines(data: bytes, key: bytes) -> tuple[Any, Any, Any, Any, int]:
    """The texts' bytes and offsets, their lines counted from 0, the odd lines, and the line ends.

    A line that is not a sound object with a string or null under `key` gives an empty text, and
    its start and end are listed as odd. Blank lines give nothing.
    """
    texts = np.empty(len(data) + 2 * WORD, np.uint8)
    view: uint8_t[::1] = texts
    offsets: Buffer = int64_buffer(0)
    lines: Buffer = int64_buffer(0)
    odd: Buffer = int64_buffer(0)
    first: cython.p_const_uchar = data
    name: cython.p_const_uchar = key
    name_length: cython.Py_ssize_t = len(key)
    base: cython.p_uchar = cython.address(view[0])
    out = cython.declare(Output, Output(at=base, input_end=first + len(data)))
    at: cython.p_const_uchar = first
    line: int64_t = 0
    with cython.nogil:
        _push(offsets, 0)
        while at < out.input_end:
            start: cython.p_const_uchar = _skip_spaces(at)
            at = start
            if not _ends_line(at, out.input_end):
                text: cython.p_uchar = out.at
                at = _record(start, name, name_length, cython.address(out))
                if at == cython.NULL or not _ends_line(at, out.input_end):
                    out.at = text
                    at = start
                    while not _ends_line(at, out.input_end):
                        at += 1
                    _push(odd, start - first)
                    _push(odd, at - first)
                _push(offsets, out.at - base)
                _push(lines, line)
            if at < out.input_end:
                at += 1 + (at[0] == ord("\r") and at[1] == ord("\n"))
                line += 1
    return texts[: out.at - base], offsets.finish(), lines.finish(), odd.finish(), line


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _push(numbers: Buffer, number: int64_t) -> cython.int:
    cython.cast(cython.pointer[int64_t], numbers.reserve(1))[0] = number
    numbers.size += 1
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ends_line(at: cython.p_const_uchar, end: cython.p_const_uchar) -> cython.bint:
    return at == end or at[0] == ord("\n") or at[0] == ord("\r")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _skip_spaces(at: cython.p_const_uchar) -> cython.p_const_uchar:
    while at[0] == ord(" ") or at[0] == ord("\t"):
        at += 1
    return at


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _record(
    at: cython.p_const_uchar,
    name: cython.p_const_uchar,
    name_length: cython.Py_ssize_t,
    out: cython.pointer[Output],
) -> cython.p_const_uchar:
    """An object that has the name, whose text is left in `out`. Of equal names the last counts."""
    text: cython.p_uchar = out.at
    found: cython.bint = False
    if at[0] != ord("{"):
        return cython.NULL
    while True:
        key: cython.p_uchar = out.at
        at = _key(_skip_spaces(at + 1), out)
        if at == cython.NULL:
            return cython.NULL
        wanted: cython.bint = out.at - key == name_length and memcmp(key, name, name_length) == 0
        if wanted:
            found = True
            out.at = text
            at = _string(at, out) if at[0] == ord('"') else _literal(at, "null")
        else:
            out.at = key
            at = _skip_value(at, out[0], 0)
        if at == cython.NULL:
            return cython.NULL
        at = _skip_spaces(at)
        if at[0] != ord(","):
            return _skip_spaces(at + 1) if found and at[0] == ord("}") else cython.NULL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _key(at: cython.p_const_uchar, out: cython.pointer[Output]) -> cython.p_const_uchar:
    """A string and its colon."""
    if at[0] != ord('"'):
        return cython.NULL
    at = _string(at, out)
    if at == cython.NULL:
        return cython.NULL
    at = _skip_spaces(at)
    return _skip_spaces(at + 1) if at[0] == ord(":") else cython.NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _skip_value(
    at: cython.p_const_uchar, scratch: Output, depth: cython.int
) -> cython.p_const_uchar:
    """Strings are written past the end of the output, of which `scratch` is a copy."""
    if at[0] == ord('"'):
        return _string(at, cython.address(scratch))
    if at[0] != ord("{") and at[0] != ord("["):
        return _scalar(at)
    closing: uint8_t = ord("}") if at[0] == ord("{") else ord("]")
    at = _skip_spaces(at + 1)
    if at[0] == closing:
        return at + 1
    while depth < DEEPEST:
        if closing == ord("}"):
            at = _key(at, cython.address(scratch))
        if at != cython.NULL:
            at = _skip_value(at, scratch, depth + 1)
        if at == cython.NULL:
            break
        at = _skip_spaces(at)
        if at[0] != ord(","):
            return at + 1 if at[0] == closing else cython.NULL
        at = _skip_spaces(at + 1)
    return cython.NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _scalar(at: cython.p_const_uchar) -> cython.p_const_uchar:
    """A number or a word, with those that Python's encoder adds to JSON."""
    if at[0] == ord("t"):
        return _literal(at, "true")
    if at[0] == ord("f"):
        return _literal(at, "false")
    if at[0] == ord("n"):
        return _literal(at, "null")
    if at[0] == ord("N"):
        return _literal(at, "NaN")
    at += at[0] == ord("-")
    if at[0] == ord("I"):
        return _literal(at, "Infinity")
    at = at + 1 if at[0] == ord("0") else _digits(at)
    if at != cython.NULL and at[0] == ord("."):
        at = _digits(at + 1)
    if at != cython.NULL and (at[0] == ord("e") or at[0] == ord("E")):
        at = _digits(at + 1 + (at[1] == ord("+") or at[1] == ord("-")))
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _digits(start: cython.p_const_uchar) -> cython.p_const_uchar:
    at: cython.p_const_uchar = start
    while ord("0") <= at[0] <= ord("9"):
        at += 1
    return at if at > start else cython.NULL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _literal(at: cython.p_const_uchar, word: cython.p_const_char) -> cython.p_const_uchar:
    length: cython.size_t = strlen(word)
    same: cython.bint = strncmp(cython.cast(cython.p_const_char, at), word, length) == 0
    return at + length if same else cython.NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _string(at: cython.p_const_uchar, out: cython.pointer[Output]) -> cython.p_const_uchar:
    """From its opening quote. What it stands for is never longer, so `out` has room."""
    target: cython.p_uchar = out.at
    last_word: cython.p_const_uchar = out.input_end - WORD
    word = cython.declare(uint64_t)
    at += 1
    while True:
        while at <= last_word:
            memcpy(cython.address(word), at, WORD)
            memcpy(target, cython.address(word), WORD)
            stops: uint64_t = _stops(word)
            if stops:
                at += trailing_zeros(stops) >> 3
                target += trailing_zeros(stops) >> 3
                break
            at += WORD
            target += WORD
        if at[0] == ord('"'):
            out.at = target
            return at + 1
        if at[0] < ord(" "):
            return cython.NULL
        if at[0] != ord("\\"):
            target[0] = at[0]
            target += 1
            at += 1
        elif ESCAPED[at[1]]:
            target[0] = ESCAPED[at[1]]
            target += 1
            at += 2
        else:
            out.at = target
            at = _numbered_escapes(at, out)
            if at == cython.NULL:
                return cython.NULL
            target = out.at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _stops(word: uint64_t) -> uint64_t:
    """The lowest bit set is the top one of the first quote, backslash or control character."""
    ones: uint64_t = 0x0101010101010101
    # With bit 1 flipped, the quote joins the controls as the bytes below 0x21.
    low: uint64_t = (word ^ (ones * 2)) - ones * 0x21
    backslashes: uint64_t = (word ^ (ones * ord("\\"))) - ones
    return (low | backslashes) & ~word & (ones << 7)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _numbered_escapes(
    at: cython.p_const_uchar, out: cython.pointer[Output]
) -> cython.p_const_uchar:
    """A run of them. Half of a surrogate pair becomes U+FFFD."""
    points = cython.declare(uint32_t[32])
    count: cython.int = 0
    while count < RUN:
        point: uint32_t = _code_unit(at, out.input_end)
        if point > 0xFFFF:
            break
        at += ESCAPE_BYTES
        if point >> 10 == 0xD800 >> 10:
            second: uint32_t = _code_unit(at, out.input_end)
            if second >> 10 == 0xDC00 >> 10:
                point = 0x10000 + ((point & 0x3FF) << 10 | second & 0x3FF)
                at += ESCAPE_BYTES
        points[count] = point
        count += 1
    run: Text = Text(
        data=cython.cast(cython.p_const_uchar, points),
        length=count,
        width=4,
        encoded=False,
        ascii=False,
    )
    out.at += utf8.encode(cython.address(run), 0, count, out.at)
    return at if count else cython.NULL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _code_unit(at: cython.p_const_uchar, end: cython.p_const_uchar) -> uint32_t:
    """Above 0xFFFF if there is none."""
    if end - at < ESCAPE_BYTES or at[0] != ord("\\") or at[1] != ord("u"):
        return NOT_HEX
    return HEX[at[2]] << 12 | HEX[at[3]] << 8 | HEX[at[4]] << 4 | HEX[at[5]]
