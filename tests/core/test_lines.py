import random

import pytest

from lexmill.core._lines import count_newlines


@pytest.mark.parametrize("letters", ["\n", "a\n", "é\n\r", "Ċ\n", "\U0001000a\n"])
def test_count_newlines(letters):
    generator = random.Random(0)
    for length in [0, 1, 239, 240, 241, 256, 5000]:
        text = "".join(generator.choices(letters, k=length))
        assert count_newlines(text) == text.count("\n")
