"""Coloured tokens as HTML, for the page and for notebooks."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import Any

import regex

from lexmill.display import counted, visible
from lexmill.display.samples import Sample, ShownToken

COLOURS = 5
NOTEBOOK_CHARACTERS = 5000
# The last two keep a notebook's MathJax from reading dollar signs as formulas.
TEXT_CLASSES = "lexmill-text tex2jax_ignore mathjax_ignore"
# In pixels: the least for a stripe that can be pointed at, and about the width of an emoji.
STRIPE_WIDTH, EMOJI_WIDTH = 4, 20
_EMOJI = regex.compile(r"[\p{ExtPict}\p{Regional_Indicator}]")
_LETTER = regex.compile(r"(?=\p{L})(?P<rtl>[\p{bc=R}\p{bc=AL}])?")
# Parts of the HTML, each with an example that cannot be pointed at, and what it means.
DRAWN_LEGEND = [
    (
        'class="lm-shared',
        '<span class="lm-shared">é<span><i class="lm-0"></i><i class="lm-1"></i></span></span>',
        "Split, with a stripe for each token",
    ),
    ('class="lm-token lm-unknown', '<i class="lm-unknown">abc</i>', "An unknown token"),
    ('class="lm-space', '<i class="lm-0">a<span class="lm-space"> </span>b</i>', "A token's space"),
]


def asset(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def spans_html(spans: Any) -> str:
    """The result of a `scan`, as a fragment with its own styles and no script."""
    text = visible.start_of(spans.text, NOTEBOOK_CHARACTERS)
    is_cut = len(text) < len(spans.text)
    shown = spans.starts < len(text) if is_cut else slice(None)
    columns = (array[shown].tolist() for array in (spans.starts, spans.ends, spans.ids))
    tokens = [ShownToken(*row) for row in zip(*columns, strict=True)]
    note = counted(len(spans), "token")
    if is_cut:
        note += f"; the first {len(text):,} of {len(spans.text):,} characters are shown"
    body = sample_html(Sample("", text, len(spans.text), tokens))
    note += ". Point at one for its entry in <code>ids</code> and its position."
    styles = asset("lexmill.display", "tokens.css")
    legend = legend_html(body, visible.legend_for(body))
    return f"<style>{styles}</style>{body}<small>{note}</small>{legend}"


def legend_html(drawn: str, meanings: dict[str, str]) -> str:
    """The stripes and lines that `drawn` uses, and then the marks in `meanings`."""
    entries = [(example, meaning) for part, example, meaning in DRAWN_LEGEND if part in drawn]
    entries += [(f"<code>{escape(mark)}</code>", meaning) for mark, meaning in meanings.items()]
    rows = "".join(f"<div><dt>{mark}</dt><dd>{meaning}</dd></div>" for mark, meaning in entries)
    return f'<dl class="lexmill-key">{rows}</dl>' if rows else ""


def sample_html(sample: Sample) -> str:
    """Each token is an element whose `title` describes it, or several if it shares a cluster.

    For the page's arrow keys, `lm-more` marks a token's later elements, and `lm-rtl` the tokens
    of a line that runs from right to left.
    """
    directions = [_is_rtl(line, otherwise=False) for line in sample.text.split("\n")]
    line = 0
    begun: set[int] = set()

    def element(number: int, content: str = "") -> str:
        token = sample.tokens[number]
        classes = "lm-unknown" if token.unknown else f"lm-{number % COLOURS}"
        classes += " lm-more" * (number in begun) + " lm-rtl" * directions[line]
        begun.add(number)
        title = escape(_details(token))
        return f'<span class="lm-token {classes}" title="{title}">{content}</span>'

    pieces = []
    for text, numbers in sample.runs():
        if not numbers:
            pieces.append(_text_html(text, mark_spaces=False))
        elif len(numbers) > 1:
            rtl = _is_rtl(text, otherwise=directions[line] and not text.isdigit())
            pieces.append(_shared_html(text, list(map(element, numbers)), rtl))
        elif text:
            pieces.append(element(numbers[0], _text_html(text, mark_spaces=True)))
        else:
            pieces.append(element(numbers[0], _mark_html(sample.tokens[numbers[0]].placeholder)))
        line += text.count("\n")
    ending = '<span class="lm-mark">…</span>' * sample.is_cut
    return f'<div class="{TEXT_CLASSES}" dir="auto">{"".join(pieces)}{ending}</div>'


def label_html(token: str) -> str:
    return _isolated(visible.label_parts(token))


def name_html(name: str) -> str:
    """A file's or a tokenizer's name, whose direction does not affect what is around it."""
    return _isolated((" ", False) if p[0] == visible.SPACE else p for p in visible.parts(name))


def _isolated(parts: Iterable[tuple[str, bool]]) -> str:
    pieces = (_mark_html(shown) if is_mark else escape(shown) for shown, is_mark in parts)
    return f"<bdi>{''.join(pieces)}</bdi>"


def _is_rtl(text: str, *, otherwise: bool) -> bool:
    letter = _LETTER.search(text)
    return bool(letter["rtl"]) if letter else otherwise


def _shared_html(text: str, stripes: list[str], rtl: bool) -> str:
    """The cluster stays whole, over a stripe for each token that has a part of it."""
    content = _text_html(text, mark_spaces=True, breaks=False)
    # Only emoji get more room, since padding would part letters that join.
    room = (STRIPE_WIDTH * len(stripes) - EMOJI_WIDTH) // 2 if _EMOJI.match(text) else 0
    style = f' style="padding:0 {room}px"' if room > 0 else ""
    under = f'<span dir="{"rtl" if rtl else "ltr"}">{"".join(stripes)}</span>'
    return f'<span class="lm-shared"{style}>{content}{under}</span>' + "\n" * text.count("\n")


def _details(token: ShownToken) -> str:
    lines = [visible.label(token.label)] if token.label else []
    if token.spelling and token.spelling != token.label:
        lines.append(f"spelled {visible.label(token.spelling)}")
    if token.type:
        lines.append(f"type {visible.label(token.type)}")
    if token.type_id is not None:
        lines.append(f"type id {token.type_id}")
    if token.id is not None:
        lines.append(f"id {token.id}{' (unknown)' * token.unknown}")
    elif token.unknown:
        lines.append("unknown")
    return "\n".join([*lines, f"position {token.start}–{token.end}"])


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
