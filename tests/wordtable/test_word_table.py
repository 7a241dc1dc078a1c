"""The word table and word lists against Python's `dict` and `sorted`."""

import pickle
import random

import pytest

from lexmill.wordtable._index import WordIndex
from lexmill.wordtable._words import WordList

pytestmark = pytest.mark.usefixtures("each_path")


def random_words(rng, count):
    stems = ["", "a" * 6, "a" * 13, "a" * 30, "é" * 7, "😀" * 3, "z" * 500]
    return [
        rng.choice(stems) + "".join(rng.choices("\0ab中", k=rng.randrange(7))) for _ in range(count)
    ]


@pytest.mark.parametrize("count", [0, 1, 10, 700, 30_000])
def test_words_are_numbered_as_a_dict_would(count):
    rng = random.Random(count)
    index, expected = WordIndex(), {}
    for _ in range(3):
        words = random_words(rng, count)
        assert index.find(WordList.of(words)).tolist() == [expected.get(w, -1) for w in words]
        numbers = [expected.setdefault(word, len(expected)) for word in words]
        assert index.add(WordList.of(words)).tolist() == numbers
    assert pickle.loads(pickle.dumps(index)).words.strings() == list(expected)


@pytest.mark.parametrize("count", [0, 1, 10, 700, 30_000])
def test_words_are_sorted_as_python_would(count):
    words = random_words(random.Random(count), count)
    assert WordList.of(words).argsort().tolist() == sorted(range(count), key=words.__getitem__)
    ascending = [index == 0 or words[index - 1] < words[index] for index in range(count)]
    assert WordList.of(words).ascending().tolist() == ascending


def test_sorting_huge_words_that_differ_only_at_the_end():
    words = ["a" * 3_000_000 + end for end in "cab"]
    assert WordList.of(words).argsort().tolist() == [1, 2, 0]
