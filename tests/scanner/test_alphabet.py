import pytest
import regex

from lexmill.scanner import Scanner
from lexmill.scanner.compile.charsets import content
from lexmill.scanner.compile.tree import Chars

EVERY_CHARACTER = "".join(map(chr, range(0x110000)))


@pytest.mark.parametrize(
    "chars",
    [
        *(r"\w", r"\P{L}", r"\p{Cn}", r"\p{Co}", r"\p{Cf}", r"\p{NChar}", r"\p{Bidi_Class=BN}"),
        *(r"\p{Default_Ignorable_Code_Point}", r"\p{GCB=Control}", r"\p{Block=Tags}"),
        *("[abdZ_é]", "[^a]", r"[\U00050005-\U000f0007]", "[a\U00050005]", "[", "\U0010ffff"),
        *(r"[^\d\sa-f\]-]", r"[\w-a]", r"\p{GCB=LV}", "(?i)ǅ", "(?i)σ", "(?i)ı", "(?i)中", "(?i)𐐀"),
    ],
)
def test_a_set_holds_what_regex_says_on_every_plane(chars):
    pattern = (regex.escape(chars) if len(chars) == 1 else chars) + "+"
    spans = Scanner([pattern]).scan(EVERY_CHARACTER)
    expected = [found.span() for found in regex.finditer(pattern, EVERY_CHARACTER)]
    assert list(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)) == expected


def test_coarse_properties_are_the_same_along_each_stretch():
    categories = "C Cc Cf Cn Co Cs L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pd Po S Sc So Z Zs"
    breaks = "ALetter Extend Format Katakana Numeric Other"
    names = [*categories.split(), *(f"WB={name}" for name in breaks.split())]
    names += ["Regional_Indicator", "Extended_Pictographic", "Sentence_Terminal"]
    for chars in [r"\d", r"\s", r"\W", *(rf"\p{{{name}}}" for name in names)]:
        runs = regex.finditer(chars + "+", EVERY_CHARACTER)
        assert content(Chars(chars)).parts[0] == tuple(end for run in runs for end in run.span())
