"""Says which code points a character set holds.

The `regex` package knows, but takes 5 ms to go through all of Unicode. So a set is taken apart
into the properties that it shares with others and the code points that it lists, and a property
is asked about only where it may change.
"""

import functools
import re
from array import array
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import regex

from lexmill.core._text import code_point_range
from lexmill.scanner.compile.tree import Chars

CODE_POINTS = 0x110000
# The code points at which a set begins and ceases to hold, by turns.
Bounds: TypeAlias = tuple[int, ...]

# With anything else in its braces, `regex` takes this for plain characters.
PROPERTY = r"\\[pP]\{\^?[\w &.-]+(?:[:=][\w &./-]+)?\}"
_POINT = r"\\x..|\\u.{4}|\\U.{8}|\\[afnrtv\W]|[^\\\[]"
_MEMBER = re.compile(
    rf"({PROPERTY}|\\[dDsSwW])|({_POINT})(?:-({_POINT}))?|(.)", re.DOTALL | re.ASCII
)
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v", strict=True))

# No character past the Kelvin sign is another case of an ASCII letter.
_PAST_ASCII_CASES = 0x2200
_UNICODE_SYNTAX = r"\\[^\Wabfnrtv]|\[:"
# From the fifth plane on, a property changes only at a plane's edges and among the tags.
_FAR_PLANES = 0x40000
_TAGS = range(0xE0001, 0xE1001)
_NAMES_FAR_POINT = r"\\[NU]|[\U00040000-\U0010ffff]"
# Within these windows, the coarse properties are the same all along each stretch.
_WINDOWS = ((0x3400, 0xF900), (0x12550, 0x1CC00), (0x20000, _FAR_PLANES))
_STRETCH = r"\p{Cn}+|\p{Unified_Ideograph}+|[\uac00-\ud7a3]+|\p{Cs}+|\p{Co}+"
_COARSE = re.compile(
    r"\\[dDsSwW]|\\[pP]\{(?:[CLMNPSZ][a-z]?|WB=\w+|Regional_Indicator|Extended_Pictographic"
    r"|Sentence_Terminal)\}"
)


class Union(NamedTuple):
    """The code points that are in any of the `parts`; if `negated`, in none."""

    parts: tuple[Bounds, ...]
    negated: bool = False


@functools.lru_cache(maxsize=4096)
def content(chars: Chars) -> Union:
    source, flags = chars
    if not flags:
        if len(source) == 1 and source != ".":
            return Union(((ord(source), ord(source) + 1),))
        negated = source.startswith("[^")
        members = source[1 + negated : -1] if source[0] == "[" else source
        if parts := _parts(members):
            return Union(parts, negated)
    elif flags == "i" and len(source) == 1 and not source.isascii():
        cases = regex.findall(f"(?V0i){source}", _cased_characters())
        return Union((merge_ranges([(ord(case), ord(case)) for case in (source, *cases)]),))
    return Union((_matched(source, flags),))


def _parts(members: str) -> tuple[Bounds, ...]:
    """The properties among a set's members, and all the rest as one; none if one is unusual."""
    properties = []
    ranges = []
    for name, first, last, unusual in _MEMBER.findall(members):
        if unusual:
            return ()
        if name:
            properties.append(_matched(name, ""))
        else:
            ranges.append((_code_point(first), _code_point(last or first)))
    return (*properties, merge_ranges(ranges))


def _code_point(written: str) -> int:
    if len(written) > 2:
        return int(written[2:], 16)
    return ord(_CONTROLS.get(written[1:], written[-1]))


def merge_ranges(ranges: Iterable[tuple[int, int]]) -> Bounds:
    """The union of inclusive ranges: (1, 2), (3, 5) and (9, 9) give (1, 6, 9, 10)."""
    bounds: list[int] = []
    for first, last in sorted(ranges):
        if bounds and first <= bounds[-1]:
            bounds[-1] = max(bounds[-1], last + 1)
        else:
            bounds += [first, last + 1]
    return tuple(bounds)


@functools.lru_cache(maxsize=256)
def _matched(source: str, flags: str) -> Bounds:
    """Match the set against sample characters, each of which stands for all up to the next."""
    if _COARSE.fullmatch(source):
        samples = _coarse_samples()
    elif source.isascii() and not re.search(_UNICODE_SYNTAX, source):
        samples = code_point_range(_PAST_ASCII_CASES)
    elif re.search(_NAMES_FAR_POINT, source):
        samples = code_point_range(CODE_POINTS)
    else:
        samples = _fine_samples()
    runs = regex.finditer(f"(?V0{flags})(?:{source})+", samples)
    end = len(samples)
    places = [place for run in runs for place in run.span()]
    return tuple([ord(samples[place]) if place < end else CODE_POINTS for place in places])


@functools.cache
def _fine_samples() -> str:
    return code_point_range(_FAR_PLANES) + _far_samples()


@functools.cache
def _coarse_samples() -> str:
    near = code_point_range(_FAR_PLANES)
    pieces = []
    taken = 0
    for window in _WINDOWS:
        for stretch in regex.compile(f"(?V0){_STRETCH}").finditer(near, *window):
            pieces.append(near[taken : stretch.start() + 1])
            taken = stretch.end()
    return "".join([*pieces, _far_samples()])


def _far_samples() -> str:
    planes = range(_FAR_PLANES, CODE_POINTS, 0x10000)
    points = sorted([*_TAGS, *planes, *(plane + 0xFFFE for plane in planes)])
    return array("I", points).tobytes().decode("utf-32-le")


@functools.cache
def _cased_characters() -> str:
    return "".join(regex.findall(r"[\p{Cased}\p{CWCF}\p{CWCM}]+", _coarse_samples()))
