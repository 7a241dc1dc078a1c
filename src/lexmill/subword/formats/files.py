import codecs
from pathlib import Path

from lexmill.subword.errors import TokenizerError

LARGEST_FILE = 1 << 30


def content_of(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_FILE:
        raise TokenizerError("no tokenizer's file is over 1 GiB; name the tokenizer, not the model")
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def text_of(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise TokenizerError(
            f"byte {error.start} is not UTF-8, and this is no SentencePiece model; "
            "save a tokenizer's text files as UTF-8"
        ) from None
