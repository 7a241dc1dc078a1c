"""Draws a summary as one HTML file that fetches nothing."""

import base64
import hashlib
from collections.abc import Iterable
from html import escape

from lexmill.display import counted
from lexmill.display.markup import asset, label_html, legend_html, name_html, sample_html
from lexmill.display.samples import ShownToken
from lexmill.display.visible import legend_for, readable
from lexmill.inspection.charts import length_histograms, rank_frequency, series_class
from lexmill.inspection.summary import Findings, Ranking, Summary, percent

__all__ = ["draw_page"]

SAMPLE_HELP = "Point at a token or tap it for its details, or use Tab and the arrow keys."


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
<style>{asset("lexmill.inspection", "page.css")}{asset("lexmill.display", "tokens.css")}</style>
</head>
<body>
<main>
<header><h1>{name_html(summary.title)}</h1><p>{" · ".join(summary.extent())}</p></header>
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
    sections = [_section("Sample", f"<p>{SAMPLE_HELP}</p>{_cards(names, samples)}")]
    for title, rankings in summary.rankings():
        lists = (_ranking(number, ranking) for number, ranking in rankings.items())
        sections.append(_section(title, _cards([names[number] for number in rankings], lists)))
    sections.insert(1, _section("Key", _legend(summary, "".join(sections))))
    return [*sections, _section("Spread", _plots(summary, names))]


def _legend(summary: Summary, drawn: str) -> str:
    tokens = [token for findings in summary.findings for token in _sampled(findings)]
    legend = legend_for(drawn, summary.subwords(_sampled))
    if any(token.spelling not in ("", token.label) for token in tokens):
        legend["spelled"] = "The vocabulary's code for its bytes"
    if any(token.id is not None for token in tokens):
        legend["id"] = "The token's number in the vocabulary"
    if any(token.type_id is not None for token in tokens):
        legend["type id"] = "The number of the token's type"
    legend["position"] = "Start and end, in characters from 0"
    return f'<div class="card">{legend_html(drawn, legend)}</div>'


def _sampled(findings: Findings) -> list[ShownToken]:
    return [token for sample in findings.samples for token in sample.tokens]


def _plots(summary: Summary, names: list[str]) -> str:
    ranks = f"<p>How often each token occurs</p>{rank_frequency(summary.findings)}"
    ranks += f'<p class="legend">{"".join(names)}</p>'
    histograms = zip(names, length_histograms(summary.findings), strict=True)
    lengths = "<p>How many documents have each length</p>"
    lengths += "".join(f'<p class="legend">{name}</p>{plot}' for name, plot in histograms)
    if summary.documents == 1:
        lengths += "<p>There is one document. <code>--per line</code> makes one of each line.</p>"
    return _cards(["Frequency by rank", "Tokens per document"], [ranks, lengths])


def _section(heading: str, content: str) -> str:
    return f"<section><h2>{heading}</h2>{content}</section>"


def _cards(headings: list[str], contents: Iterable[str]) -> str:
    pairs = zip(headings, contents, strict=True)
    cards = "".join(f'<div class="card"><h3>{title}</h3>{body}</div>' for title, body in pairs)
    # Four cards make two even rows, rather than three and one.
    return f'<div class="cards{" pairs" * (len(headings) == 4)}">{cards}</div>'


def _name(number: int, findings: Findings) -> str:
    return f'<span class="name {series_class(number)}">{name_html(findings.name)}</span>'


def _table(summary: Summary) -> str:
    most = max(findings.tokens for findings in summary.findings)
    first, *others = (f"<th>{heading}</th>" for heading in summary.statistics(summary.findings[0]))
    head = f"<thead><tr><th>Tokenizer</th>{first}<td></td>{''.join(others)}</tr></thead>"
    rows = []
    for number, findings in enumerate(summary.findings):
        # On a narrow screen, each statistic stands under its own copy of the heading.
        cells = summary.statistics(findings).items()
        first, *others = (f'<td data-heading="{h}">{escape(value)}</td>' for h, value in cells)
        name = f'<th scope="row">{_name(number, findings)}</th>'
        rows.append(f"<tr>{name}{first}{_bar(number, findings.tokens, most)}{''.join(others)}</tr>")
    return f'<div class="card"><table class="figures">{head}{"".join(rows)}</table></div>'


def _bar(number: int, part: int, whole: int) -> str:
    bar = f'<div style="width:{part / max(whole, 1):.1%}"></div>'
    return f'<td class="bar {series_class(number)}">{bar}</td>'


def _samples(findings: Findings, with_origins: bool) -> str:
    pieces = []
    for sample in findings.samples:
        notes = [name_html(sample.origin)] if with_origins else []
        if sample.is_cut:
            notes.append(f"first {len(sample.text):,} of {counted(sample.length, 'character')}")
        pieces += [f"<p>{' · '.join(notes)}</p>" if notes else "", sample_html(sample)]
    return f'<div class="sample">{"".join(pieces)}</div>'


def _ranking(number: int, ranking: Ranking) -> str:
    amount, share, what = (f"<th>{heading}</th>" for heading in ranking.headings)
    rows = "".join(
        f'<tr><th scope="row">{label_html(text)}</th><td>{count:,}</td>'
        f"<td>{escape(percent(count, ranking.total))}</td>"
        f"{_bar(number, count, ranking.rows[0][1])}</tr>"
        for text, count in ranking.rows
    )
    head = f"<thead><tr>{what}{amount}{share}<td></td></tr></thead>"
    return f'<table class="frequent">{head}{rows}</table>'
