"""The JSON Lines kernel against `json`, on sound lines and on damaged ones."""

import json
import random
import re

from lexmill.corpus.kernels.json_field import field_of_lines

CHARACTERS = 'ab "\\/\n\t\0\x1f\x7f!#é漢🍵\ud83d\udf75{}[],:'
MARKS = [*'"\\{}[],: \t\0-+.eE0u', "\\u", "null"]


def random_value(pick, depth):
    kind = pick.randrange(6 if depth else 4)
    if kind < 2:
        return "".join(pick.choices(CHARACTERS, k=pick.randrange(12))) * pick.choice([1, 1, 9])
    if kind < 4:
        return pick.choice([None, True, False, 0, -12, 1.5e-30, float("nan"), float("-inf")])
    values = [random_value(pick, depth - 1) for _ in range(pick.randrange(4))]
    return values if kind == 4 else dict(zip(["text", "é", ""], values, strict=False))


def random_line(pick):
    record = {key: random_value(pick, 2) for key in pick.sample(["text", "tex", "texts"], 3)}
    marks = pick.choice([(",", ":"), (" , ", "\t: ")])
    line = json.dumps(record, ensure_ascii=pick.random() < 0.5, separators=marks)
    for _ in range(pick.choice([0, 0, 1, 2])):
        at = pick.randrange(len(line) + 1)
        line = line[:at] + pick.choice([pick.choice(MARKS), ""]) + line[at + pick.randrange(2) :]
    return line.encode(errors="replace")


def expected_text(line):
    """None for an odd line."""
    try:
        record = json.loads(line.decode())
        return re.sub("[\ud800-\udfff]", "\ufffd", "" if record["text"] is None else record["text"])
    except (ValueError, TypeError, KeyError):
        return None


def test_agrees_with_json():
    pick = random.Random(3)
    kinds = set()
    for _ in range(5000):
        lines = [random_line(pick) for _ in range(3)]
        data = pick.choice([b"\n", b"\r\n", b"\r"]).join(lines)
        texts, offsets, numbers, odd, line_ends = field_of_lines(data, b"text")
        wanted = [expected_text(line) for line in lines]
        kinds |= set(map(type, wanted))
        assert (numbers.tolist(), line_ends) == ([0, 1, 2], 2)
        assert [data[start:end] for start, end in odd.reshape(-1, 2)] == [
            line.lstrip(b" \t") for line, text in zip(lines, wanted, strict=True) if text is None
        ]
        found = [bytes(texts[offsets[row] : offsets[row + 1]]).decode() for row in range(3)]
        assert found == [text or "" for text in wanted]
    assert len(kinds) == 2


def test_the_last_of_equal_keys_counts():
    texts, *_ = field_of_lines(b'{"text": "first", "t\\u0065xt": "last"}', b"text")
    assert bytes(texts) == b"last"
