"""Tokenizers that are trained on the spot, for tests that need nothing from outside."""

import functools
import warnings

import lexmill as lm

SUMS_LEXER = lm.Lexer(
    {
        "LET": ["let"],
        "NAME": "[a-z]+",
        "NUM": lm.Rule("[0-9]+", convert=int),
        "OP": ["+", "*", "=", "=="],
        "WS": r"\s+",
    },
    skip=["WS"],
)
SENTENCES = [
    "The mill turns all day, and the miller drinks green tea.",
    "Hello world! A cup of tea, please; it's 2024 and the wheel is turning.",
    "Tokenizing a token is short work:\n  cut the text, then look each word up.",
    "Naïve readers ask: is the water (水) that drives the 水車 cold?",
] * 3


@functools.cache
def small_tokenizer(model, *special_tokens):
    with warnings.catch_warnings(action="ignore"):
        return lm.Tokenizer.train(
            SENTENCES,
            model=model,
            vocab_size=340,
            special_tokens=special_tokens or None,
            progress=False,
        )
