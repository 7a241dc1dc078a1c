"""`Vocabulary` and `ngrams` against what one would write in plain Python, and against libraries."""

from functools import partial

import nltk
import numpy as np
from sklearn.preprocessing import OneHotEncoder

import lexmill as lm
from benchmarks.race import Entrant, Race, named

PLAIN = "plain Python"


def rows(name, lines, texts):
    """Each call is made once for each line, and once for all the tokens of the texts."""
    everything = " ".join(texts)
    vocabulary = lm.Vocabulary(everything.split(), unknown="<unk>")
    tokens = list(vocabulary)
    ids = {token: number for number, token in enumerate(tokens)}
    encoder = OneHotEncoder(handle_unknown="ignore").fit(np.array(tokens, object)[:, None])

    def as_ids(text):
        return vocabulary.encode(text.split())

    # The work, how its argument is made of a text, our call, and the peers'.
    contests = [
        (
            "`Vocabulary`",
            str.split,
            lm.Vocabulary,
            {PLAIN: lambda words: {word: n for n, word in enumerate(sorted(set(words)))}},
        ),
        (
            "`Vocabulary.encode`",
            str.split,
            vocabulary.encode,
            {PLAIN: lambda words: [ids.get(word, 0) for word in words]},
        ),
        (
            "`Vocabulary.decode`",
            as_ids,
            vocabulary.decode,
            {PLAIN: lambda numbers: [tokens[number] for number in numbers]},
        ),
        (
            "`Vocabulary.one_hot`",
            str.split,
            vocabulary.one_hot,
            {
                named("scikit-learn"): lambda words: encoder.transform(
                    np.array(words, object)[:, None]
                )
            },
        ),
        (
            "`ngrams`",
            str.split,
            lambda words: list(lm.ngrams(words, 3)),
            {
                PLAIN: lambda words: list(zip(words, words[1:], words[2:], strict=False)),
                named("nltk"): lambda words: list(nltk.ngrams(words, 3)),
            },
        ),
    ]
    for work, convert, ours, peers in contests:
        # The peer's one-hot call takes milliseconds, whatever it is given.
        short = lines[:10] if "one_hot" in work else lines
        for label, some in [("one 80-character line", short), ("a sample", [everything])]:
            first, *others = (
                Entrant(entrant, partial(prepare, call, convert, some))
                for entrant, call in {"lexmill": ours, **peers}.items()
            )
            calls = len(some) if len(some) > 1 else None
            yield Race(work, f"{name}, {label}", first, others, calls=calls)


def prepare(call, convert, texts):
    arguments = list(map(convert, texts))
    return lambda: [call(argument) for argument in arguments]
