import bz2
import gzip
import lzma
import random
import struct

import pyarrow as pa
import pytest

import lexmill as lm

ROWS = b'{"text": "one"}\n{"text": "two"}\n'
TEXTS = ["one", "two"]
CODECS = {
    "gz": gzip.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "bz2": bz2.compress,
    "xz": lzma.compress,
}


@pytest.mark.parametrize("codec", CODECS)
def test_streams_in_a_row(write, codec):
    packed, empty = CODECS[codec](ROWS), CODECS[codec](b"")
    name = write(f"a.JSONL.{codec.upper()}", empty + packed + empty + packed)
    assert list(lm.read(name)) == TEXTS * 2


@pytest.mark.parametrize("codec", CODECS)
def test_streams_of_many_blocks(write, block_bytes, codec):
    block_bytes(50_000)
    chance = random.Random(3)
    lines = [chance.randbytes(20).hex() for _ in range(12_000)]
    halves = ("\n".join([*half, ""]).encode() for half in (lines[:7000], lines[7000:]))
    name = write(f"a.txt.{codec}", b"".join(map(CODECS[codec], halves)))
    assert list(lm.read(name, per="line")) == lines


@pytest.mark.parametrize("zeros", [4, 1 << 17])
def test_padding_between_xz_streams(write, zeros):
    assert list(lm.read(write("a.jsonl.xz", (lzma.compress(ROWS) + bytes(zeros)) * 3))) == TEXTS * 3


@pytest.mark.parametrize("codec", CODECS)
def test_a_cut_anywhere_in_a_later_stream_is_an_error(write, codec):
    packed = CODECS[codec](ROWS)
    for end in range(1, len(packed)):
        with pytest.raises(lm.ReadError, match=r"cut\.jsonl.*cannot decompress"):
            list(lm.read(write(f"cut.jsonl.{codec}", packed + packed[:end]), skip_broken=True))


@pytest.mark.parametrize("codec", CODECS)
def test_a_flipped_bit_early_in_a_later_stream_loses_no_row(write, codec):
    packed = CODECS[codec](ROWS)
    refused = 0
    for place in range(9 if codec == "zst" else 20):  # Arrow gives zstd's content no checksum.
        flipped = packed[:place] + bytes([packed[place] ^ 1]) + packed[place + 1 :]
        try:
            assert list(lm.read(write(f"a.jsonl.{codec}", packed + flipped + packed))) == TEXTS * 3
        except lm.ReadError:
            refused += 1
    assert refused >= 4


@pytest.mark.parametrize("magic", [0x184D2A50, 0x184D2A57, 0x184D2A5F])
def test_zstd_that_opens_with_a_skippable_frame(write, magic):
    content = struct.pack("<2I", magic, 3) + b"abc" + CODECS["zst"](ROWS)
    assert list(lm.read(write("a.jsonl.zst", content))) == TEXTS


def test_zstd_with_the_largest_window(write):
    """The frame that `zstd --long=31` starts from a pipe, with one block stored as it is."""
    header = b"\x28\xb5\x2f\xfd\x00" + bytes([(31 - 10) << 3])
    last_block = (len(ROWS) << 3 | 1).to_bytes(3, "little") + ROWS
    assert list(lm.read(write("a.jsonl.zst", header + last_block))) == TEXTS
