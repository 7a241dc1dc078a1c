import pytest
import regex

from lexmill.scanner import Scanner

EVERY_CHARACTER = "".join(map(chr, range(0x110000)))


@pytest.mark.parametrize(
    "chars",
    [
        *(r"\w", r"\P{L}", r"\p{Cn}", r"\p{Co}", r"\p{Cf}", r"\p{NChar}", r"\p{Bidi_Class=BN}"),
        *(r"\p{Default_Ignorable_Code_Point}", r"\p{GCB=Control}", r"\p{Block=Tags}"),
        *("[abdZ_é]", "[^a]", r"[\U00050005-\U000f0007]", "[a\U00050005]", "[", "\U0010ffff"),
    ],
)
def test_a_set_holds_what_regex_says_on_every_plane(chars):
    pattern = (regex.escape(chars) if len(chars) == 1 else chars) + "+"
    spans = Scanner([pattern]).scan(EVERY_CHARACTER)
    expected = [found.span() for found in regex.finditer(pattern, EVERY_CHARACTER)]
    assert list(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)) == expected
