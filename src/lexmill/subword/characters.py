"""Sets of characters, frozen as the models' own tokenizers know them, and the byte alphabet."""

import codecs
import functools
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from lexmill.scanner.compile.charsets import merge_ranges

WHITESPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)


def _byte_characters() -> str:
    visible = {*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)}
    stand_ins = iter(range(0x100, 0x200))
    return "".join(chr(byte if byte in visible else next(stand_ins)) for byte in range(256))


# Byte-level vocabularies write byte n as this string's character n.
BYTE_CHARACTERS = _byte_characters()
_BYTE_OF = {ord(character): byte for byte, character in enumerate(BYTE_CHARACTERS)}


def read_bytes(token: str) -> bytes:
    """The bytes that a byte-level token stands for. One not in that alphabet stands for itself."""
    try:
        return codecs.charmap_encode(token, "strict", _BYTE_OF)[0]
    except UnicodeEncodeError:
        return token.encode()


@functools.cache
def entries(name: str) -> list[tuple[int, int]]:
    """The pairs of code points under a heading of unicode_sets.txt."""
    table = Path(__file__).with_name("unicode_sets.txt").read_text("ascii")
    block = table.partition(f"\n\n{name}\n")[2].partition("\n\n")[0]
    return [(int(a, 16), int(b, 16)) for a, b in re.findall(r"(\w+)-(\w+)", block)]


@functools.cache
def members(name: str) -> memoryview:
    """A flag for every code point."""
    flags = np.zeros(0x110000, bool)
    for first, last in entries(name):
        flags[first : last + 1] = True
    return flags.data


def flags_of(characters: str) -> bytes:
    """A flag for each code point up to the last of these."""
    flags = bytearray(max(map(ord, characters), default=0) + 1)
    for character in characters:
        flags[ord(character)] = True
    return bytes(flags)


def set_source(ranges: Iterable[tuple[int, int]]) -> str:
    """What goes between a pattern's brackets to match these ranges of code points."""
    bounds = merge_ranges(ranges)
    pairs = zip(bounds[::2], bounds[1::2], strict=True)
    return "".join(rf"\U{first:08X}-\U{end - 1:08X}" for first, end in pairs)


def source_of(characters: Iterable[str]) -> str:
    return set_source((point, point) for point in map(ord, characters))
