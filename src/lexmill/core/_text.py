"""Direct access to the characters of a `str`."""

from cython import cast
from cython.cimports.cpython.unicode import PyUnicode_GET_LENGTH, PyUnicode_WRITE
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *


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


def code_point_range(count: uint32_t) -> str:
    """`"".join(map(chr, range(count)))`, which would double the time to a first token."""
    text = PyUnicode_New(count, count - 1)
    width = PyUnicode_KIND(text)
    data = PyUnicode_DATA(text)
    point: uint32_t
    for point in range(count):
        PyUnicode_WRITE(width, data, point, point)
    return text
