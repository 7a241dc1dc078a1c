import random

import pytest

import lexmill as lm


def rows(name, **options):
    return [(origin.row, text) for origin, text in lm.read(name, **options).with_origins()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_text_reads_as_in_pythons_text_mode(write, block_bytes, encoding):
    chance = random.Random(encoding)
    for _ in range(150):
        text = "".join(chance.choices(["a", "é", "🍵", " ", "\r", "\n", "\r\n", "\u2028"], k=20))
        name = write("a.txt", text.encode(encoding))
        block_bytes(chance.randint(1, 30))
        keep = chance.random() < 0.5
        options = {"encoding": encoding.removesuffix("-sig"), "keep_line_ends": keep}
        with open(name, encoding=encoding, newline="" if keep else None) as file:
            lines = list(file)
        assert rows(name, **options) == [(None, "".join(lines))]
        expected = lines if keep else [line.removesuffix("\n") for line in lines]
        assert rows(name, per="line", **options) == list(enumerate(expected, 1))


@pytest.mark.parametrize("size", [1, 5, 100])
def test_paragraphs(write, block_bytes, size):
    block_bytes(size)
    name = write("a.txt", "\r\n One\r\ntwo\r\n \t\r\n\r\nThree")
    assert rows(name, per="paragraph") == [(2, " One\ntwo"), (6, "Three")]
    assert rows(name, per="paragraph", keep_line_ends=True)[0] == (2, " One\r\ntwo\r\n")


@pytest.mark.parametrize("size", [1, 7, 100])
@pytest.mark.parametrize("per", ["file", "line"])
@pytest.mark.parametrize("tail", [b"\xe9 au lait\r\n", b"\xe9"])
def test_bad_bytes_name_the_place_and_the_option(write, block_bytes, size, per, tail):
    block_bytes(size)
    name = write("a.txt", b"one\r\ntwo\r\ncaf" + tail)
    with pytest.raises(lm.ReadError, match=r"a\.txt, line 3: byte 0xe9 .*--encoding"):
        list(lm.read(name, per=per, skip_broken=True))
    assert "café" in list(lm.read(name, per=per, encoding="latin-1"))[-1]


def test_utf16_in_a_folder_is_not_taken_for_binary(write):
    write("in/a.txt", "tea".encode("utf-16"))
    with pytest.raises(lm.ReadError, match="--encoding"):
        list(lm.read("in"))
    assert list(lm.read("in", encoding="utf-16")) == ["tea"]


def test_an_empty_file_is_an_empty_document(write):
    assert list(lm.read(write("a.txt", ""))) == [""]
