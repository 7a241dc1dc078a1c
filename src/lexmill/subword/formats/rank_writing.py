"""Writes byte-level BPE as a tiktoken rank file."""

import os
from base64 import b64encode
from itertools import pairwise
from typing import Any

from lexmill.subword.characters import BYTE_CHARACTERS, read_bytes
from lexmill.subword.errors import TokenizerError
from lexmill.subword.pretokenize.pre_tokenizers import pre_tokenizer_stages
from lexmill.subword.stages import ByteLevelStage, SplitStage

SUFFIX = ".tiktoken"


def is_rank_file(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(SUFFIX)


def rank_file(spec: dict[str, Any]) -> bytes:
    """The tokens of a tokenizer.json, less the special ones, with their ids as ranks."""
    check_steps(spec)
    model = spec["model"]
    ids = model["vocab"]
    if model["type"] != "BPE" or model.get("end_of_word_suffix") or set(BYTE_CHARACTERS) - {*ids}:
        raise _unfit("is not byte-level BPE with a token for every byte")
    # Such a file has no merges: of two that could be made, the lower id goes first.
    merges = [merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"]]
    made = [ids[left + right] for left, right in merges]
    if any(earlier > later for earlier, later in pairwise(made)):
        raise _unfit("has ids that are not in the order of its merges")
    added = {token["content"] for token in spec["added_tokens"]}
    if not all(token["special"] for token in spec["added_tokens"]):
        raise _unfit("has added tokens that are not special")
    tokens = sorted(ids.keys() - added, key=ids.__getitem__)
    return b"".join(b"%b %d\n" % (b64encode(read_bytes(token)), ids[token]) for token in tokens)


def check_steps(spec: dict[str, Any]) -> None:
    """Refuse what can be known to be unfit before there is a model."""
    match pre_tokenizer_stages(spec["pre_tokenizer"]):
        case [SplitStage(), ByteLevelStage()]:
            if spec["normalizer"]:
                raise _unfit("changes text before it is split, as by lower-casing it")
        case _:
            raise _unfit("is not byte-level BPE with one split pattern")


def _unfit(reason: str) -> TokenizerError:
    return TokenizerError(
        f"a {SUFFIX} rank file cannot hold this tokenizer, which {reason}; save it as .json"
    )
