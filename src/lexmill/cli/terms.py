"""The options with which `count` and `vectorize` say what a term is. Each is a Vectorizer's."""

import re
from typing import Any

import click

import lexmill as lm
from lexmill.cli.options import threads_option, tokenizer_option, with_options

STOP_WORDS_FILE = "lexmill.stop_words"


def _lengths(context: click.Context, option: click.Parameter, value: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,18})(?:\s*[-,]\s*(\d{1,18}))?\s*", value)):
        raise click.BadParameter("give a length such as 2, or a range such as 1-3")
    return int(found[1]), int(found[2] or found[1])


def _frequency(context: click.Context, option: click.Parameter, value: str) -> int | float:
    try:
        return int(value) if value.isdecimal() else float(value)
    except ValueError:
        raise click.BadParameter("give a number such as 5, or a fraction such as 0.9") from None


def _stop_words(context: click.Context, option: click.Parameter, value: str | None) -> Any:
    if value in (None, "english"):
        return value
    context.meta[STOP_WORDS_FILE] = value
    return [
        word for text in lm.read(str(value), format="text") for word in re.split(r"[\s,]+", text)
    ]


OPTIONS = [
    tokenizer_option,
    click.option(
        "-n",
        "--ngrams",
        "ngram_range",
        metavar="N[-M]",
        default="1",
        callback=_lengths,
        help="The length of the n-grams, or a range such as 1-3.  [default: 1]",
    ),
    click.option(
        "--lowercase/--keep-case",
        default=None,
        help="[default: lowercase, except with a subword tokenizer]",
    ),
    click.option(
        "--stop-words",
        metavar="FILE",
        callback=_stop_words,
        help="Words to leave out, or english for scikit-learn's list.",
    ),
    click.option(
        "--min-df",
        metavar="N",
        default="1",
        callback=_frequency,
        help="Drop terms in fewer documents than this number, or fraction such as 0.01.",
    ),
    click.option(
        "--max-df",
        metavar="N",
        default="1.0",
        callback=_frequency,
        help="Drop terms in more documents than this number or fraction.",
    ),
    click.option("--min-count", metavar="N", default=1, help="Drop terms that occur less often."),
    threads_option,
]

term_options = with_options(OPTIONS)
