"""The peers' trainers, set as their users would; the tests of quality use them too."""

import io
import os

import sentencepiece
import tokenizers

import lexmill as lm


def train_wordpiece(texts, size):
    """Returns a function that counts the tokens of some texts."""
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = tokenizers.normalizers.BertNormalizer(lowercase=False)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    trainer = tokenizers.trainers.WordPieceTrainer(
        vocab_size=size, special_tokens=specials, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    return lambda others: sum(map(len, tokenizer.encode_batch_fast(others)))


def train_unigram(texts, size):
    """Likewise. It takes lines, and is told to drop none for its length."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(line for text in texts for line in text.splitlines() if line.strip()),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        max_sentence_length=1 << 30,
        num_threads=len(os.sched_getaffinity(0)),
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return lambda others: sum(map(len, processor.encode(others)))


def train_ours(model, texts, size):
    tokenizer = lm.Tokenizer.train(texts, model=model, vocab_size=size, progress=False)
    return lambda others: len(tokenizer.encode_batch(others, add_special_tokens=False).ids)


PEERS = {"wordpiece": ("tokenizers", train_wordpiece), "unigram": ("sentencepiece", train_unigram)}


def set_aside(texts):
    """The texts to train on, and every tenth distinct text, which is none of them."""
    held_out = list(dict.fromkeys(texts))[::10]
    unseen = set(held_out)
    return [text for text in texts if text not in unseen], held_out


def held_out_counts(model, texts, size):
    seen, held_out = set_aside(texts)
    return train_ours(model, seen, size)(held_out), PEERS[model][1](seen, size)(held_out)
