"""Draws a summary as lines of text, with or without colour."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

import regex

from lexmill.display import columns, counted
from lexmill.display.samples import Sample, ShownToken, shortened
from lexmill.display.visible import NEWLINE, clusters, label, legend_for, readable, visible
from lexmill.inspection.summary import Findings, Ranking, Summary, percent

__all__ = ["TerminalView"]

BOLD, DIM = "1", "2"
# Both colours of a token are set, so that it reads the same on a light and a dark terminal.
TOKEN_STYLES = [f"38;5;16;48;5;{background}" for background in (153, 223, 151, 183, 229)]
UNKNOWN_STYLE = "38;5;231;48;5;160"
INDENT = "  "
GUTTER = "   "
NARROWEST = 20
_LINE_END = regex.compile(f"(?<={NEWLINE})(?=[^{NEWLINE}\\]])")
_WORD = regex.compile(r" +|[^ ]+")
_CURSIVE_JOIN = regex.compile(r"(?<=\p{jt=D}\p{Mn}*)[\p{jt=D}\p{jt=R}]")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Piece(NamedTuple):
    """Printable text that is kept on one line if it can be."""

    text: str
    style: str = ""
    ends_line: bool = False
    note: str = ""  # follows the text, dimmed


class Group(NamedTuple):
    """Tokens shown as one, since a bracket or a colour between them would split a cluster."""

    start: int
    end: int
    tokens: list[ShownToken]


class TerminalView:
    def __init__(self, width: int, colour: bool) -> None:
        self.width = max(width, NARROWEST)
        self.colour = colour

    def draw(self, summary: Summary, sample_size: int) -> str:
        extent = [f"{amount}," for amount in summary.extent()]
        extent[-1] = extent[-1].removesuffix(",")
        blocks = [
            [*self._prose(readable(summary.title), BOLD), *self._wrap(_spaced(extent))],
            self._comparison(summary),
        ]
        if summary.openings:
            amount = counted(sum(map(len, summary.openings)), "character")
            blocks.append(self._prose(f"First {amount}", BOLD))
            for opening in summary.openings:
                blocks[-1] += self._prose(readable(opening), indent=INDENT)
        with_tokens = [findings for findings in summary.findings if findings.tokens]
        named = len(summary.findings) > 1
        for findings in with_tokens:
            heading = f"First {counted(len(findings.first_tokens), 'token')}"
            labels = _spaced(label(token.label) for token in findings.first_tokens)
            blocks.append([*self._heading(heading, findings, named), *self._wrap(labels, INDENT)])
        for title, rankings in summary.rankings():
            names = [summary.findings[number].name if named else "" for number in rankings]
            blocks.append([*self._prose(title, BOLD), *self._rankings(names, rankings.values())])
        groups: list[Group] = []
        for findings in with_tokens:
            lines = self._heading("Sample", findings, named)
            for sample in shortened(findings.samples, sample_size):
                if summary.documents > 1:
                    lines += self._prose(readable(sample.origin), DIM, INDENT)
                groups += (own := _groups(sample))
                lines += self._wrap(self._sample(sample, own), INDENT)
            blocks.append(lines)
        drawn = "\n".join(map("\n".join, blocks))
        legend = legend_for(drawn, summary.subwords(lambda findings: findings.first_tokens))
        if legend := self._sample_legend(groups) | legend:
            blocks.append([*self._prose("Key", BOLD), *self._legend(legend)])
        return "\n\n".join(map("\n".join, blocks)) + "\n"

    def _heading(self, heading: str, findings: Findings, named: bool) -> list[str]:
        return self._prose(f"{heading}: {readable(findings.name)}" if named else heading, BOLD)

    def _comparison(self, summary: Summary) -> list[str]:
        headings = ["", *summary.statistics(summary.findings[0])]
        room = self.width - max(map(len, headings)) - len(GUTTER)
        tables = [
            [_elided(readable(findings.name), room), *summary.statistics(findings).values()]
            for findings in summary.findings
        ]
        tables = [_aligned(table, right=True) for table in tables]
        if max(columns(table[0]) for table in tables) <= room:
            return self._side_by_side(tables, _aligned(headings))
        lines = []
        for findings in summary.findings:
            lines += self._prose(readable(findings.name), BOLD)
            for heading, value in summary.statistics(findings).items():
                lines += self._wrap(_spaced([f"{heading}:", value]), INDENT)
        return lines

    def _rankings(self, names: list[str], rankings: Iterable[Ranking]) -> list[str]:
        room = self.width - len(INDENT)
        tables = []
        for name, ranking in zip(names, rankings, strict=True):
            cells = [(f"{n:,}", percent(n, ranking.total), label(text)) for text, n in ranking.rows]
            counts, shares, labels = zip(ranking.headings, *cells, strict=True)
            numbers = (_aligned(list(column), right=True) for column in (counts, shares))
            rows = map("  ".join, zip(*numbers, labels, strict=True))
            heading = [_elided(readable(name), room)] if name else []
            tables.append(_aligned([*heading, *(_clipped(row, room) for row in rows)]))
        return [(INDENT + line).rstrip() for line in self._side_by_side(tables, [], any(names))]

    def _sample_legend(self, groups: list[Group]) -> dict[str, str]:
        legend = {}
        if any(group.tokens[1:] for group in groups):
            legend["é²" if self.colour else "[é]²"] = "That many tokens, which split a character"
        if any(token.unknown for group in groups for token in group.tokens):
            legend["Red" if self.colour else "[a]?"] = "An unknown token"
        return legend

    def _legend(self, legend: dict[str, str]) -> list[str]:
        lines = []
        for mark, meaning in zip(_aligned(list(legend)), legend.values(), strict=True):
            first = f"{INDENT}{mark}  "
            indent = " " * columns(first)
            wrapped = self._prose(meaning, indent=indent)
            lines += [first + wrapped[0].removeprefix(indent), *wrapped[1:]]
        return lines

    def _side_by_side(
        self, tables: list[list[str]], stub: list[str], headed: bool = True
    ) -> list[str]:
        """Columns of even width, as many abreast as fit, each group beside the `stub` column."""
        room = self.width - (columns(stub[0]) if stub else len(INDENT) - len(GUTTER))
        groups: list[list[list[str]]] = []
        left = 0
        for table in tables:
            needed = len(GUTTER) + columns(table[0])
            if needed > left:
                groups.append([stub] if stub else [])
                left = room
            groups[-1].append(table)
            left -= needed
        lines = []
        for group in groups:
            blanks = [" " * columns(table[0]) for table in group]
            rows = [
                GUTTER.join(cell or blank for cell, blank in zip(row, blanks, strict=True)).rstrip()
                for row in zip_longest(*group)
            ]
            lines += ["", self._styled(rows[0], BOLD if headed else ""), *rows[1:]]
        return lines[1:]

    def _sample(self, sample: Sample, groups: list[Group]) -> Iterator[Piece]:
        """Without colour, brackets mark the tokens."""
        position = 0
        for number, (start, end, tokens) in enumerate(groups):
            yield from _skipped(sample.text[position:start])
            text = visible(sample.text[start:end]) or tokens[0].placeholder
            unknown = any(token.unknown for token in tokens)
            note = str(len(tokens)).translate(_RAISED) if tokens[1:] else ""
            if self.colour:
                style = UNKNOWN_STYLE if unknown else TOKEN_STYLES[number % len(TOKEN_STYLES)]
                *lines, last = _lines(text, style)
            else:
                *lines, last = _lines(f"[{text}]", "")
                note += "?" * unknown
            yield from [*lines, last._replace(note=note)]
            position = end
        yield from _skipped(sample.text[position:])
        if sample.is_cut:
            yield Piece("…", DIM)

    def _prose(self, text: str, style: str = "", indent: str = "") -> list[str]:
        return self._wrap((Piece(word, style) for word in _WORD.findall(text)), indent)

    def _wrap(self, pieces: Iterable[Piece], indent: str = "") -> list[str]:
        room = self.width - len(indent)
        lines: list[list[Piece]] = [[]]
        used = 0
        for piece in pieces:
            whole = [(piece.text, piece.style), (piece.note, DIM)]
            if (needed := columns(piece.text + piece.note)) > room:
                whole = [(text, style) for part, style in whole for text in clusters(part)]
            elif piece.note and used + needed > room:
                lines.append([])
                used = 0
            for text, style in filter(lambda part: part[0], whole):
                if used and used + columns(text) > room:
                    lines.append([])
                    used = 0
                    if text == " ":
                        continue
                lines[-1].append(Piece(text, style))
                used += columns(text)
            if piece.ends_line:
                lines.append([])
                used = 0
        return [(indent + self._joined(line)).rstrip() for line in lines if line]

    def _joined(self, pieces: list[Piece]) -> str:
        runs = groupby(pieces, lambda piece: piece.style)
        return "".join(self._styled("".join(p.text for p in run), style) for style, run in runs)

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style else text


def _groups(sample: Sample) -> list[Group]:
    """A group also takes in the letters that its last one joins, which its count would part."""
    groups: list[Group] = []
    for token, (start, end) in zip(sample.tokens, sample.spans(), strict=True):
        last = groups[-1] if groups else Group(0, 0, [])
        joins = len(last.tokens) > 1 and _CURSIVE_JOIN.match(sample.text, start)
        if start < last.end or (start == last.end and joins):
            last.tokens.append(token)
            groups[-1] = last._replace(end=max(end, last.end))
        else:
            groups.append(Group(start, end, [token]))
    return groups


def _spaced(texts: Iterable[str]) -> list[Piece]:
    return [piece for text in texts for piece in (Piece(" "), Piece(text))][1:]


def _skipped(text: str) -> Iterator[Piece]:
    for word in _WORD.findall(readable(text)):
        yield from _lines(word, DIM if word.strip() else "")


def _lines(text: str, style: str) -> Iterator[Piece]:
    """A line of the text ends a line on the screen, but blank lines take no room."""
    for line in _LINE_END.split(text):
        yield Piece(line, style, line.rstrip("]").endswith(NEWLINE))


def _aligned(cells: list[str], *, right: bool = False) -> list[str]:
    width = max(map(columns, cells))
    padded = ((cell, " " * (width - columns(cell))) for cell in cells)
    return [padding + cell if right else cell + padding for cell, padding in padded]


def _clipped(text: str, width: int, *, keep_end: bool = False) -> str:
    if columns(text) <= width:
        return text
    kept = clusters(text)
    while kept and columns("".join(kept)) >= width:
        kept.pop(0 if keep_end else -1)
    return "…" + "".join(kept) if keep_end else "".join(kept) + "…"


def _elided(name: str, width: int) -> str:
    """The end of a name, which says the most about a path or a model."""
    return _clipped(name, max(width, 8), keep_end=True)
