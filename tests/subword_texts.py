"""Texts on which subword tokenizers differ, and the comparison with `tokenizers`."""

import functools
import random

import regex
import tokenizers
from public_data import CORPORA, corpus

FRAGMENTS = [
    *"aabcdeeinorstAEZ    \n\n\t\r.,!?'\"-_#$<>/(){}0123456789",
    *["the", " the", "ing", "tion", " Hello", "'s", "'LL", "n't", "  ", "\r\n", "...", "``", "''"],
    *"éÉüßİıΣςǅÅÅſﬁ™½²①Ｈａｶﾞ▁Ġ\xa0\xad\x85\u3000\u2028\u200b\u200c\u200d\ufeff\ufffd",
    *"\0\x01\x04\x0b\x0c\x1c\x1e\x7f\u0301\u0301\u0323\u0308\u0334\u0345\u0344\u0600",
    *"привет中文字。、日本語のカタカナー・゛한국어\u1100\u1161\u11a8किताब्\u093c\u0958",
    *"مرحباًّآ\u0653ไทยน้ำ٣\u0f73\u09c7\u09be🍵👩🏽🇳🇴\ufe0f\U000e0041\U0010ffff",
    *["中文", "пример", "<s>", "</s>", "[CLS]", "[MASK]", "<mask>", "<|endoftext|>", "<unk>"],
]


@functools.cache
def same_in_every_version():
    """The characters that `regex` and `tokenizers` class alike, though their Unicode differs."""
    everything = "".join(chr(point) for point in range(0x20000) if not 0xD800 <= point < 0xE000)
    differing = set()
    for name in ["L", "Ll", "M", "N", "P", "S"]:
        pattern = rf"\P{{{name}}}+"
        theirs = tokenizers.normalizers.Replace(tokenizers.Regex(pattern), "")
        differing |= set(theirs.normalize_str(everything)) ^ set(regex.sub(pattern, "", everything))
    return [character for character in everything if character not in differing]


def random_texts(count, seed=0, extra=()):
    generator = random.Random(seed)
    fragments = [*FRAGMENTS, *extra, *extra, *extra]
    texts = ["", " ", "a", " a ", "\n"]
    for _ in range(count):
        pool = generator.sample(fragments, generator.choice([3, 8, 40]))
        pool += generator.choices(same_in_every_version(), k=generator.choice([0, 0, 2, 20]))
        texts.append("".join(generator.choices(pool, k=generator.choice([2, 6, 20, 90]))))
    return texts


@functools.cache
def corpus_sample(characters=150_000):
    """About this much from all over each corpus."""
    texts = []
    for name in CORPORA:
        picked = random.Random(1).sample(corpus(name), characters // 1500)
        texts += [text[:2000] for text in picked]
    return texts


def oracle_for(source):
    oracle = tokenizers.Tokenizer.from_str(source)
    oracle.no_padding()
    oracle.no_truncation()
    return oracle


def loses_its_place(oracle, text):
    """`tokenizers` shifts every offset when a character map drops the first character."""
    if not oracle.normalizer or b"Precompiled" not in oracle.normalizer.__getstate__():
        return False
    return bool(regex.search(r"(?:^|[>\]])\s*[\x01-\x08\x0b\x0e-\x1f\x7f\x8f\x9f]", text))


def assert_same(ours, oracle, texts):
    """Ids with and without the frame, offsets and decoded text."""
    framed = [encoding.ids for encoding in oracle.encode_batch_fast(texts)]
    bare = oracle.encode_batch(texts, add_special_tokens=False)
    rows = ours.encode_batch(texts, allow_special=True).tolist()
    specials = {n for n, token in oracle.get_added_tokens_decoder().items() if token.special}
    for text, row, ids, encoding in zip(texts, rows, framed, bare, strict=True):
        assert row == ids, ascii(text)
        spans = ours.scan(text, allow_special=True)
        assert spans.ids.tolist() == encoding.ids, ascii(text)
        offsets = list(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True))
        assert offsets == encoding.offsets or loses_its_place(oracle, text), ascii(text)
        assert ours.decode(ids) == oracle.decode(ids, skip_special_tokens=False), ascii(text)
        plain = oracle.decode([number for number in ids[1:] if number not in specials])
        assert ours.decode(ids[1:], skip_special_tokens=True) == plain, ascii(text)
