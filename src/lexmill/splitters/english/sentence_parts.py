"""Sorts words and marks into parts: the few kinds, like "initial", that show sentences' ends."""

from collections.abc import Sequence

from lexmill.splitters import unicode
from lexmill.splitters.english import lists
from lexmill.splitters.english.patterns import BLANK, EMOTICON, one_of, without_periods
from lexmill.splitters.styles import Rule

# Each of these list markers is a kind of its own, so that the next in line can be recognized.
COUNTED_MARKERS = (*"123456789", *"abcdef")

TERMINATORS = r"\p{Sentence_Terminal}\u037e…"
BULLETS = "•‣⁃◦▪●"
BRACKETS = r")\]}”»›」』）】》"
CLOSER = rf"""[{BRACKETS}"'’*_]"""
# Other languages close a quotation with the marks that open one in English.
CLOSERS = rf"(?:{CLOSER}|[“‘«])+"
SIGN = rf"[^\w{BLANK}{TERMINATORS}{BULLETS}{BRACKETS},;:]"
SPACE_NEXT = rf"(?![^{BLANK}])"
END = rf"(?:\[\d+\]|[¹²³⁰⁴-⁹])*{SPACE_NEXT}"  # A footnote's number may follow a sentence.
# No sentence ends between a word and a letter that is no list marker. A word takes such a space
# with it, which leaves a third fewer parts to walk over.
INNER_SPACE = "(?: (?=[g-zA-Z]))"
LINE_END = r"(?:\r\n|\r(?!\n)|[\n\v\x85\u2028])"
CONSONANTS = "[b-df-hj-np-tv-xz]+"
SPACED_DOTS = r"\.[ \xa0]\.[ \xa0]\."
STOPS = rf"(?:{SPACED_DOTS}[ \xa0]\.|[.!?…]+)"


def part_rules(abbreviations: Sequence[str], split_lines: bool) -> tuple[Rule, ...]:
    own = without_periods(abbreviations).split()
    gap = " " if split_lines else r"(?: |\r?\n)"
    listed = one_of(lists.CLOSING, lists.ABBREVIATIONS) + r"|[A-Za-z](?:\.[A-Za-z])+"
    return (
        ("paragraph", rf"\s*(?:{LINE_END}\s*{LINE_END}|\u2029)\s*"),
        ("paragraph" if split_lines else "line", rf"\s*{LINE_END}\s*"),
        ("space", rf"[{BLANK}]+"),
        ("bullet", f"[{BULLETS}]"),
        ("dash", f"[-*+]{SPACE_NEXT}"),
        *((marker, rf"(?<!\S)\(?{marker}(?=[.)])") for marker in COUNTED_MARKERS),
        ("marker", r"(?<!\S)\(?(?:\d\d?(?:\.\d\d?)*|[ivx][ivx]+|[IVX][IVX]+)(?=[.)])"),
        *([_dotted("Abbreviation", one_of(*own))] if own else []),
        _dotted("address", one_of(lists.ADDRESSES.title())),
        _dotted("leading", one_of(lists.ADDRESSES, lists.LEADING)),
        _dotted("doubtful", one_of(lists.DOUBTFUL, lists.UNITS)),
        _dotted("initial", r"\p{Lu}"),
        _dotted("Abbreviation", f"(?=[A-Z])(?:{listed})"),
        _dotted("abbreviation", rf"{listed}|\p{{Ll}}"),
        # A word without a vowel is most likely short for another.
        _dotted("Abbreviation", f"[B-DF-HJ-NP-TV-XZ]{CONSONANTS}"),
        _dotted("doubtful", CONSONANTS),
        _word("I", "I"),
        _word("preposition", one_of(lists.PREPOSITIONS) + r"(?![-@(.])"),
        _word("opener", one_of(lists.OPENERS) + r"(?:n['’]t)?(?![-@(.])"),
        _word("speaker", rf"\p{{Lu}}\w*{gap}{one_of(lists.SPEECH_VERBS)}"),
        _word("link", "(?=[a-z])" + one_of(lists.LINKS)),
        _word("subject", "(?=[a-z])" + one_of(lists.SUBJECTS)),
        _word("number", r"\d\w*(?:[.,:．]\d\w*)*"),
        _word("lower", r"\p{Ll}\w*"),
        _word("capital", rf"{one_of(lists.SCHEMES)}[!-~]*[\w/]|\w+"),
        ("period", rf"\.{END}"),
        ("exclamation", rf"!{END}"),
        ("ellipsis", rf"(?:\.\.\.?|…|{SPACED_DOTS}){CLOSER}*"),
        ("stop", STOPS + END),
        ("closed period", rf"\.{CLOSERS}{END}"),
        ("closed stop", STOPS + CLOSERS + END),
        ("unspaced stop", rf"[.!?]+{CLOSER}*"),
        ("other stop", rf"[{TERMINATORS}]+{CLOSER}*{unicode.MARKS}"),
        # (!), [...], and Japanese speech that と ties to its verb
        ("inner", r"[,;:]|[(\[](?:[!?]+|\.\.\.|…|\. \. \.)[)\]]|[。！？]+[」』][とっ]"),
        ("ruler", r"----+|====+|____+|\*\*\*\*+"),
        ("closer", f"{CLOSER}+"),
        ("emoticon", EMOTICON),
        ("emoji", rf"(?:[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}]{unicode.MARKS})+"),
        ("sign", f"{SIGN}+"),
    )


def _word(kind: str, pattern: str) -> Rule:
    """Quotes, dashes and the like before a word belong to the sentence that the word is in."""
    return (kind, f"{SIGN}*(?:{pattern}){INNER_SPACE}?")


def _dotted(kind: str, pattern: str) -> Rule:
    return _word(kind, rf"(?:{pattern})(?=\.)")
