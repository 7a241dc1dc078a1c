"""English words, as Universal Dependencies splits them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lexmill.core.errors import InputError
from lexmill.splitters import unicode
from lexmill.splitters.english import lists
from lexmill.splitters.english.patterns import APOSTROPHE, BLANK, EMOTICON, one_of, without_periods
from lexmill.splitters.styles import Rule, Style

KINDS = (
    *("word", "clitic", "abbreviation", "number", "date", "money", "url", "email", "mention"),
    *("hashtag", "emoticon", "emoji", "punctuation", "other"),
)

ALPHANUMERIC = r"[\p{L}\p{M}\d\u00ad\u200c\u2060²³]"
END = f"(?!{ALPHANUMERIC})"
LISTED_END = f"(?:{END}|(?<!{ALPHANUMERIC}))"
HYPHEN = r"[-\u2010\u2011]"
RUN = rf"\p{{L}}(?:_*{ALPHANUMERIC})*"
COMPOUND = rf"(?:\d+{HYPHEN})*{RUN}(?:{HYPHEN}{ALPHANUMERIC}+)*"
NAME = rf"{ALPHANUMERIC}[\w-]*"
# Brackets belong to an address only in pairs, and the sentence's punctuation not at its end.
BRACKETED = rf'\([^{BLANK}<>"()]*\)'
URL_PATH = rf'(?:[^{BLANK}<>"“”()\[\]—。，]|{BRACKETED})*(?:[\w/=#&%~+-]|{BRACKETED})'

DATE = "|".join(
    [
        r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?",
        r"\d{4}/\d\d/\d\d",
        *(rf"\d\d?{mark}\d\d?{mark}\d\d(?:\d\d)?" for mark in "/-"),
        r"\d\d?\.\d\d?\.\d{4}",
        r"\d\d?-[A-Z][A-Za-z][A-Za-z]-\d\d(?:\d\d)?",
    ]
)
TELEPHONE = r"(?:\d{3}-)?\d{3}-\d{4}(?!\d)"
NUMBER = r"\d+(?:[.:/]\d+|(?:,\d\d)*,\d\d\d(?!\d))*"


def treebank(
    *,
    keep_contractions: bool = False,
    keep_hyphenated: bool = False,
    abbreviations: Sequence[str] = (),
    exceptions: Sequence[str] = (),
) -> Style:
    stem = COMPOUND if keep_hyphenated else RUN
    clitic = one_of(lists.CLITICS) + END
    uncut = f"(?:{clitic})*" if keep_contractions else ""
    suffix = one_of(lists.SUFFIXES)
    closing = one_of(lists.CLOSING, without_periods(abbreviations))
    others = one_of(lists.ADDRESSES, lists.LEADING, lists.ABBREVIATIONS, lists.UNITS)
    rules: tuple[Rule, ...] = (
        ("space", rf"[{BLANK}\u200b\ufeff]+"),
        *_listed(exceptions),
        *(() if keep_contractions else (*_listed(lists.FUSED.split()), *_contractions(stem))),
        ("word", one_of(lists.WHOLE_WORDS) + END),
        ("emoticon", EMOTICON),
        ("emoji", unicode.EMOJI),
        ("clitic", clitic),
        # O'Neil, two-fold, non-stop
        ("word", rf"{stem}(?:{APOSTROPHE}{stem}|{HYPHEN}{suffix}{END})?{uncut}"),
        ("word", rf"(?:{one_of(lists.PREFIXES)}{HYPHEN})+{RUN}{uncut}"),
        # mid-1980s, AT&T, F-16, v1.2
        ("word", rf"{one_of('mid pre post')}{HYPHEN}\d+s?{END}"),
        ("word", rf"[A-Z]+(?:&[A-Z][A-Z]?|{HYPHEN}\d\d?\d?[A-Zs]?){END}{uncut}"),
        ("word", r"[vV]\d+(?:\.\d+)+"),
        ("abbreviation", rf"(?:{closing}\.(?!\.)|{others}\.(?!\.|$)){uncut}"),
        # U.S., a.m, J., p.
        ("abbreviation", rf"(?:[A-Za-z]\.)+[A-Za-z](?:\.|{END}){uncut}"),
        ("abbreviation", r"""[A-HJ-Zcpv]\.(?![.'"’”)]|$)"""),
        ("date", rf"(?:{DATE})(?!\d)"),
        # 1,000.5, 10:30, 1/2, 3rd, 1990s, .5, '90s, 80's, ½
        ("number", rf"{TELEPHONE}|{NUMBER}(?:{one_of('st nd rd th s')}{END})?"),
        ("number", rf"(?<![\w.])(?:\.\d+|{APOSTROPHE}\d\ds?(?![\w'’]))|\d*0['’]s{END}|\p{{N}}"),
        # 3D, 4x4; but a unit stands apart, as in 5K and 10km.
        ("word", rf"\d+(?:[A-JLN-Z]{END}|[A-Za-z]+\d{ALPHANUMERIC}*)"),
        ("money", r"(?:US|AU|CA|NZ|HK|[ACR])?\$+|\p{Sc}"),
        ("email", rf"{ALPHANUMERIC}[\w.+-]*@{NAME}(?:\.{NAME})*"),
        ("url", one_of(lists.SCHEMES) + URL_PATH),
        ("url", rf"(?:{NAME}\.)+{one_of(lists.DOMAINS)}(?::\d+)?(?:/(?:{URL_PATH})?|{END})"),
        ("word", rf"(?:{NAME}\.)+{one_of(lists.FILE_TYPES)}{END}"),
        ("mention", r"(?<!\w)@\w+"),
        ("hashtag", rf"(?<!\w)#{RUN}"),
        ("punctuation", rf"(?:[.!?]+|-+|\*+|_+|,+|''|``?|\p{{P}}){unicode.MARKS}"),
        ("other", rf"(?:[-=]+>|=+|~+|\++|<+|>+|[^{BLANK}]){unicode.MARKS}"),
    )
    return Style(rules, skip=("space",), kinds=KINDS)


def _contractions(stem: str) -> Iterator[Rule]:
    for length in (2, 3):
        clitics = (clitic for clitic in lists.CLITICS.split() if len(clitic) == length)
        yield ("word", stem + one_of(*clitics) + END, (length, "clitic"))


def _listed(entries: Iterable[str]) -> Iterator[Rule]:
    """Rules for words that are cut at their bars, and nowhere else."""
    bare_clitics = lists.CLITICS.replace("'", "").split()
    words = defaultdict(list)
    for entry in entries:
        pieces = entry.split("|")
        if not all(pieces):
            raise InputError(f"exceptions has {entry!r}; a bar goes between two pieces of a word")
        tails = ((len(tail), "clitic" if tail in bare_clitics else "word") for tail in pieces[1:])
        words[tuple(tails)].append("".join(pieces))
    for shape, alike in words.items():
        yield ("word", one_of(*alike) + LISTED_END, *shape)
