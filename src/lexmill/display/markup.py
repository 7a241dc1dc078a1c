"""Coloured tokens as HTML, for the page and for notebooks."""

from html import escape
from importlib.resources import files
from typing import Any

from lexmill.display import counted, visible
from lexmill.display.samples import Sample, Token

COLOURS = 5
NOTEBOOK_CHARACTERS = 5000
# The last two keep a notebook's MathJax from reading dollar signs as formulas.
TEXT_CLASSES = "lexmill-text tex2jax_ignore mathjax_ignore"


def asset(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def token_styles() -> str:
    return asset("lexmill.display", "tokens.css")


def spans_html(spans: Any) -> str:
    """The result of a `scan`, as a fragment with its own styles and no script."""
    text = spans.text[:NOTEBOOK_CHARACTERS]
    is_cut = len(text) < len(spans.text)
    shown = spans.starts < len(text) if is_cut else slice(None)
    columns = (array[shown].tolist() for array in (spans.starts, spans.ends, spans.ids))
    tokens = [Token(start, end, number, "") for start, end, number in zip(*columns, strict=True)]
    note = counted(len(spans), "token")
    if is_cut:
        note += f"; the first {len(text):,} of {len(spans.text):,} characters are shown"
    body = sample_html(Sample("", text, len(spans.text), tokens))
    return f"<style>{token_styles()}</style>{body}<small>{note}</small>"


def sample_html(sample: Sample) -> str:
    """Each token is an element whose `title` describes it."""
    pieces = []
    for text, numbers in sample.runs():
        if not numbers:
            pieces.append(_text_html(text, mark_spaces=False))
        elif len(numbers) > 1:
            pieces.append(_shared_html(text, sample.tokens, numbers))
        else:
            token = sample.tokens[numbers[0]]
            stand_in = visible.visible(token.label) or visible.readable(token.type) or visible.EMPTY
            content = _text_html(text, mark_spaces=True) if text else _mark_html(stand_in)
            pieces.append(_token_html(token, numbers[0], content))
    ending = '<span class="lm-mark">…</span>' * sample.is_cut
    return f'<div class="{TEXT_CLASSES}" dir="auto">{"".join(pieces)}{ending}</div>'


def _shared_html(text: str, tokens: list[Token], numbers: list[int]) -> str:
    """The character stays readable, over a stripe for each token that has a part of it."""
    stripes = "".join(_token_html(tokens[number], number, "") for number in numbers)
    content = _text_html(text, mark_spaces=True, breaks=False)
    line_ends = "\n" * text.count("\n")
    return f'<span class="lm-shared">{content}<span>{stripes}</span></span>{line_ends}'


def _token_html(token: Token, number: int, content: str) -> str:
    colour = "lm-unknown" if token.unknown else f"lm-{number % COLOURS}"
    lines = [visible.label(token.label)] if token.label else []
    lines += [f"type {visible.readable(token.type)}"] if token.type else []
    lines += [f"id {'none' if token.id is None else token.id}{' (unknown)' * token.unknown}"]
    lines += [f"position {token.start}–{token.end}"]
    title = escape("\n".join(lines))
    return f'<span class="lm-token {colour}" title="{title}">{content}</span>'


def _text_html(text: str, *, mark_spaces: bool, breaks: bool = True) -> str:
    pieces = []
    for shown, is_mark in visible.parts(text):
        if not is_mark:
            pieces.append(escape(shown))
        elif shown == visible.SPACE:
            pieces.append('<span class="lm-space"> </span>' if mark_spaces else " ")
        else:
            pieces.append(_mark_html(shown) + "\n" * (breaks and shown == visible.NEWLINE))
    return "".join(pieces)


def _mark_html(mark: str) -> str:
    return f'<bdi class="lm-mark">{escape(mark)}</bdi>'
