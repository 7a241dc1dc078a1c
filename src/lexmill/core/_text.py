"""Direct access to the characters of a `str`, and to the bytes of an Arrow array."""

from cython import cast, pointer
from cython.cimports.cpython.unicode import PyUnicode_GET_LENGTH, PyUnicode_WRITE
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.stdint import uintptr_t


def view(text: object) -> Text:
    """The view is good for as long as the caller holds the string."""
    if not isinstance(text, str):
        remedy = "decode it first" if isinstance(text, (bytes, bytearray)) else "pass one text"
        raise TypeError(f"the text must be a str, not {type(text).__name__}; {remedy}")
    PyUnicode_READY(text)
    return Text(
        data=cast(bytes_t, PyUnicode_DATA(text)),
        length=PyUnicode_GET_LENGTH(text),
        width=PyUnicode_KIND(text),
        encoded=False,
        ascii=PyUnicode_IS_ASCII(text),
    )


def view_arrow(strings: object) -> ArrowStrings:
    """The same for a `large_string` array that is not empty."""
    _, offsets, data = strings.buffers()
    first_byte: uintptr_t = 0 if data is None else data.address
    first_offset: uintptr_t = offsets.address + 8 * strings.offset
    return ArrowStrings(cast(bytes_t, first_byte), cast(pointer[int64_t], first_offset))


def code_point_range(count: uint32_t) -> str:
    """`"".join(map(chr, range(count)))`, which would double the time to a first token."""
    text = PyUnicode_New(count, count - 1)
    width = PyUnicode_KIND(text)
    data = PyUnicode_DATA(text)
    point: uint32_t
    for point in range(count):
        PyUnicode_WRITE(width, data, point, point)
    return text
