"""The second stage of training: the counts of words to a tokenizer.json."""

import warnings
from typing import Any, NamedTuple

from lexmill.core.errors import InputError
from lexmill.subword.training import bpe, unigram, wordpiece
from lexmill.subword.training.configuration import new_configuration
from lexmill.subword.training.counting import WordCounts
from lexmill.subword.training.settings import Settings

# Each gives a tokenizer.json's model, and the number of tokens that it makes of the words.
LEARNERS = {"bpe": bpe.learn, "wordpiece": wordpiece.learn, "unigram": unigram.learn}


class Trained(NamedTuple):
    """A tokenizer.json, and the number of tokens in the text that it was trained on."""

    definition: dict[str, Any]
    token_count: int


def learn(
    settings: Settings, counted: WordCounts, threads: int | None = None, progress: bool = False
) -> Trained:
    if not len(counted.words):
        found = "holds no words" if counted.text_bytes else "is empty"
        raise InputError(f"there is nothing to train on: the input {found}; give some text")
    model, token_count = LEARNERS[settings.model](counted, settings, threads, progress)
    if (size := len(model["vocab"])) < settings.vocab_size:
        remedies = ["give more text"]
        remedies += ["lower the minimum frequency"] * (settings.min_frequency > 1)
        remedies += ["allow longer tokens"] * (settings.longest_token is not None)
        warnings.warn(
            f"the vocabulary is smaller than asked: the text gives only {size:,} of "
            f"{settings.vocab_size:,} entries; {', or '.join(remedies)}",
            stacklevel=3,
        )
    return Trained({**new_configuration(settings), "model": model}, token_count)
