"""Writes src/lexmill/subword/unicode_sets.txt by asking `tokenizers` about every code point.

Run it on the oldest supported Python, whose `str.lower` knows the fewest letters.
"""

import textwrap
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import tokenizers
from tokenizers import normalizers, pre_tokenizers

TARGET = Path(__file__).parents[1] / "src/lexmill/subword/unicode_sets.txt"
CHARACTERS = [chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000]
LOWEST_MARK, HIGHEST_MARK = "\u0334", "\u0345"


wrap = textwrap.TextWrapper(100, break_on_hyphens=False).fill


def ranges(characters: Iterable[str]) -> list[str]:
    points = sorted(map(ord, characters))
    runs = [list(run) for _, run in groupby(enumerate(points), lambda pair: pair[1] - pair[0])]
    return [f"{run[0][1]:X}-{run[-1][1]:X}" for run in runs]


def main() -> None:
    nfc, nfd = normalizers.NFC().normalize_str, normalizers.NFD().normalize_str
    nfkd = normalizers.NFKD().normalize_str
    strip = normalizers.StripAccents().normalize_str
    lower = normalizers.Lowercase().normalize_str
    clean = normalizers.BertNormalizer(True, False, False, False).normalize_str
    pad = normalizers.BertNormalizer(False, True, False, False).normalize_str
    unaccent = normalizers.BertNormalizer(False, False, True, False).normalize_str
    split = pre_tokenizers.Punctuation().pre_tokenize_str

    def changes(character: str) -> bool:
        between = HIGHEST_MARK + character + LOWEST_MARK
        return nfkd(between) != between

    changed = list(filter(changes, CHARACTERS))
    composites = [c for c in changed if len(nfd(c)) > 1 and nfc(c) == c]
    seconds = {unicodedata.normalize("NFD", c)[-1] for c in composites}
    sets = {
        "normalizable": ranges(changed),
        "composing": ranges(seconds),
        "marks": ranges(c for c in CHARACTERS if not strip(c)),
        "nonspacing": ranges(c for c in CHARACTERS if not unaccent(c)),
        "controls": ranges(c for c in CHARACTERS if not clean(c)),
        "ideographs": ranges(c for c in CHARACTERS if pad(c) != c),
        "punctuation": ranges(c for c in CHARACTERS if len(split(c + "a")) == 2),
        "lowercase": [f"{ord(c):X}-{ord(lower(c)):X}" for c in CHARACTERS if lower(c) != c.lower()],
    }
    header = (
        f"# Characters as tokenizers {tokenizers.__version__} classes them; written by "
        "tools/unicode_sets.py.\n# Each entry is a range, but under `lowercase` a letter and its "
        "small form."
    )
    blocks = [f"{name}\n{wrap(' '.join(entries))}" for name, entries in sets.items()]
    TARGET.write_text("\n\n".join([header, *blocks]) + "\n")


if __name__ == "__main__":
    main()
