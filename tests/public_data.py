"""The public test files, which live beside the checkout and never in it."""

import functools
import gzip
import json
import os
from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "shared" / "data"
CORPORA = ["prose", "code", "multilingual"]


def out_of_reach(reason):
    """Skip the test, except in CI, where missing material must not pass for success."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def public_file(name):
    path = DATA / name
    if not path.exists():
        out_of_reach(f"the public test file {path} is absent")
    return path


@functools.cache
def corpus(name):
    with gzip.open(public_file(f"corpora/{name}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


@functools.cache
def hub_file(model, name="tokenizer.json"):
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, name))
    except OSError as error:
        out_of_reach(f"{name} of {model} could not be had from the hub: {error}")
