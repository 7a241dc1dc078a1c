"""Sentences: a finite-state machine reads the text's parts, and says which of them begin one."""

import functools
from collections.abc import Sequence
from typing import TypeAlias

from lexmill.scanner.compile.regrouping import Action, Joining
from lexmill.splitters.english.sentence_parts import COUNTED_MARKERS, part_rules
from lexmill.splitters.styles import Style

OPENERS = {"opener", "preposition", "I", "address"}
CAPITALS = OPENERS | {"capital", "speaker", "leading", "doubtful", "initial", "Abbreviation"}
MARKERS = {"marker", *COUNTED_MARKERS}
UNCASED = MARKERS | {"number", "sign", "dash", "ruler"}

# The phase tells what has just been read. In these phases, these kinds begin a new sentence.
STARTERS = {
    "ended": CAPITALS | UNCASED | {"subject", "lower", "abbreviation"},
    "exclaimed": CAPITALS | UNCASED | {"subject"},  # Yahoo! bought it.
    "closed": CAPITALS | UNCASED,  # "Fine." she said.
    "quoted": CAPITALS - {"speaker"} | MARKERS,  # "Why?" Ann asked.
    "trailing": CAPITALS - {"I"},  # Well... I did.
    "likely": CAPITALS,  # It is No. 5.
    "unlikely": OPENERS,  # The U.S. Army left.
}
# The phase that each kind leads to, if not "inside".
PHASE_AFTER = {
    **dict.fromkeys(["period", "stop", "other stop", "ruler"], "ended"),
    "exclamation": "exclaimed",
    "closed period": "closed",
    "closed stop": "quoted",
    **dict.fromkeys(["ellipsis", "emoticon"], "trailing"),
    **dict.fromkeys(["unspaced stop", "emoji"], "unlikely"),
    **dict.fromkeys(["address", "leading"], "leading"),
    **dict.fromkeys(["initial", "Abbreviation", "abbreviation", *"abcdef"], "abbreviation"),
    "doubtful": "doubtful",
    "link": "link",
}
# Pairs of phase and kind that lead elsewhere.
SPECIAL_PHASES = {
    ("leading", "period"): "inside",
    ("leading", "closed period"): "likely",
    ("leading", "unspaced stop"): "inside",
    ("abbreviation", "period"): "unlikely",
    ("abbreviation", "closed period"): "likely",
    ("abbreviation", "unspaced stop"): "inside",
    ("doubtful", "period"): "likely",
    **{("marker", kind): "inside" for kind in ("period", "closed period", "unspaced stop")},
    **{("bullet", kind): "marker" for kind in (*MARKERS, "number")},
    # "At 5 a.m." and "In the U.S." are no sentences yet.
    **{("fronted", kind): "fronted" for kind in ("number", "subject")},
    **{("fronted", kind): "leading" for kind in ("abbreviation", "Abbreviation")},
    # What closes or decorates a sentence leaves its end where it was.
    **{(phase, kind): phase for phase in STARTERS for kind in ("closer", "emoticon", "emoji")},
}
# The phase that a kind leads to when it begins a sentence.
FIRST_PHASES = {
    **dict.fromkeys([*MARKERS, "initial"], "marker"),
    **dict.fromkeys(["bullet", "dash"], "bullet"),
    "preposition": "fronted",
}
NEXT_MARKERS = {marker: chr(ord(marker) + 1) for marker in COUNTED_MARKERS}


EXTEND, BEGIN, PASS = Action
# The phase; whether a list is open; its next marker, "3" in a sentence that began with "2."; and
# whether a line has just begun. Named tuples would double the time to build the style.
State: TypeAlias = tuple[str, bool, str | None, bool]
START: State = ("start", False, None, False)


def sentences(*, abbreviations: Sequence[str] = (), split_lines: bool = False) -> Style:
    rules = part_rules(abbreviations, split_lines)
    kinds = tuple(kind for kind, *_ in rules)
    return Style(rules, skip=("space",), kinds=("sentence",), joining=_joining(kinds))


@functools.cache
def _joining(kinds: tuple[str, ...]) -> Joining:
    """Cached, so that equal styles are equal and share a scanner."""
    kinds += ("sign",)  # for unmatched text, of which there is none
    return Joining(START, lambda state, number: _step(state, kinds[number]))


def _step(state: State, kind: str) -> tuple[Action, State]:
    phase, in_list, next_marker, new_line = state
    if kind == "paragraph":
        return PASS, START
    if kind == "line":
        return PASS, (phase, in_list, None, True)
    if phase == "start" or kind == "bullet" or kind in STARTERS.get(phase, ()):
        begins = True
    elif phase == "link":
        begins = new_line and in_list and kind == "dash"
    elif new_line:
        begins = kind in ("dash", "1", "a") or (in_list and kind in MARKERS)
    else:
        begins = kind == next_marker
    usual = PHASE_AFTER.get(kind, "inside")
    if begins:
        in_list = in_list or kind in MARKERS or kind in ("bullet", "dash")
        return BEGIN, (FIRST_PHASES.get(kind, usual), in_list, NEXT_MARKERS.get(kind), False)
    return EXTEND, (SPECIAL_PHASES.get((phase, kind), usual), in_list, next_marker, False)
