"""Draws a summary as one HTML file that fetches nothing."""

import base64
import hashlib
from collections.abc import Iterable
from html import escape

from lexmill.display import counted
from lexmill.display.markup import asset, sample_html, token_styles
from lexmill.display.visible import label, readable
from lexmill.inspection.charts import length_spread, rank_frequency, series_class
from lexmill.inspection.summary import Findings, Summary, percent

SAMPLE_HELP = (
    "Point at a token, or use Tab and the arrows, for details. "
    "Stripes mark a character split among tokens; a wavy line, an unknown token."
)


def draw_page(summary: Summary) -> str:
    script = asset("lexmill.inspection", "page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    title = escape(readable(summary.title))
    sections = [_section("Comparison" if summary.findings[1:] else "Figures", _table(summary))]
    if any(findings.tokens for findings in summary.findings):
        sections += _token_sections(summary)
    body = "\n".join(sections)
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · lexmill inspect</title>
<style>{asset("lexmill.inspection", "page.css")}{token_styles()}</style>
</head>
<body>
<main>
<header><h1>{title}</h1><p>{" · ".join(summary.extent())}</p></header>
{body}
</main>
<div id="tip" role="tooltip" hidden></div>
<script>{script}</script>
</body>
</html>
"""


def _token_sections(summary: Summary) -> list[str]:
    names = [_name(number, findings) for number, findings in enumerate(summary.findings)]
    samples = (_samples(findings, summary.documents > 1) for findings in summary.findings)
    legend = f'<p class="legend">{"".join(names)}</p>'
    spread = length_spread(summary.findings)
    if summary.documents == 1:
        spread += "<p>There is one document. <code>--per line</code> makes one of each line.</p>"
    plots = [rank_frequency(summary.findings) + legend, spread]
    sections = [
        _section("Sample", f"<p>{SAMPLE_HELP}</p>{_cards(names, samples)}"),
        _section("Spread", _cards(["Frequency by rank", "Tokens per document"], plots)),
    ]
    if any(findings.most_frequent for findings in summary.findings):
        lists = map(_most_frequent, summary.findings)
        sections.append(_section("Most frequent", _cards(names, lists)))
    return sections


def _section(heading: str, content: str) -> str:
    return f"<section><h2>{heading}</h2>{content}</section>"


def _cards(headings: list[str], contents: Iterable[str]) -> str:
    pairs = zip(headings, contents, strict=True)
    cards = "".join(f'<div class="card"><h3>{title}</h3>{body}</div>' for title, body in pairs)
    # Four cards make two even rows, rather than three and one.
    return f'<div class="cards{" pairs" * (len(headings) == 4)}">{cards}</div>'


def _name(number: int, findings: Findings) -> str:
    return f'<span class="name {series_class(number)}">{escape(readable(findings.name))}</span>'


def _table(summary: Summary) -> str:
    most = max(findings.tokens for findings in summary.findings)
    first, *others = (f"<th>{heading}</th>" for heading in summary.figures(summary.findings[0]))
    rows = [f"<tr><th>Tokenizer</th>{first}<td></td>{''.join(others)}</tr>"]
    for number, findings in enumerate(summary.findings):
        first, *others = (f"<td>{escape(f)}</td>" for f in summary.figures(findings).values())
        bar = f'<td class="bar {series_class(number)}">{_bar(findings.tokens, most)}</td>'
        name = f'<th scope="row">{_name(number, findings)}</th>'
        rows.append(f"<tr>{name}{first}{bar}{''.join(others)}</tr>")
    return f'<div class="card"><table class="figures">{"".join(rows)}</table></div>'


def _bar(part: int, whole: int) -> str:
    return f'<div style="width:{part / max(whole, 1):.1%}"></div>'


def _samples(findings: Findings, with_origins: bool) -> str:
    pieces = []
    for sample in findings.samples:
        notes = [escape(readable(sample.origin))] if with_origins else []
        if sample.is_cut:
            notes.append(f"first {len(sample.text):,} of {counted(sample.length, 'character')}")
        pieces += [f"<p>{' · '.join(notes)}</p>" if notes else "", sample_html(sample)]
    return f'<div class="sample">{"".join(pieces)}</div>'


def _most_frequent(findings: Findings) -> str:
    total = findings.tokens
    rows = "".join(
        f'<tr><th scope="row"><bdi>{escape(label(token))}</bdi></th><td>{count:,}</td>'
        f"<td>{escape(percent(count, total))}</td>"
        f'<td class="bar">{_bar(count, int(findings.frequencies[0]))}</td></tr>'
        for token, count in findings.most_frequent
    )
    return f'<table class="frequent">{rows}</table>'
