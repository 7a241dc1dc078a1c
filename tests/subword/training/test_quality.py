"""Tokens on text that was not trained on, against the peers' trainers."""

import pytest
from public_data import CORPORA, corpus

from benchmarks.training_peers import held_out_counts


@pytest.mark.parametrize("name", CORPORA)
@pytest.mark.parametrize(("model", "allowance"), [("wordpiece", 1.0), ("unigram", 1.01)])
def test_needs_no_more_tokens_than_the_peer(name, model, allowance):
    texts = [text[:4000] for text in corpus(name)]
    ours, theirs = held_out_counts(model, texts[:: len(texts) // 300], 6000)
    assert ours <= theirs * allowance
