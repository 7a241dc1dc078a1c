"""Draws a summary as lines of text, with or without colour."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

import regex

from lexmill.display import columns, counted
from lexmill.display.samples import Sample, shortened
from lexmill.display.visible import NEWLINE, label, readable, visible
from lexmill.inspection.summary import Findings, Summary, percent

BOLD, DIM = "1", "2"
# Both colours of a token are set, so that it reads the same on a light and a dark terminal.
TOKEN_STYLES = [f"38;5;16;48;5;{background}" for background in (153, 223, 151, 183, 229)]
UNKNOWN_STYLE = "38;5;231;48;5;160"
INDENT = "  "
GUTTER = "   "
NARROWEST = 20
_LINE_END = regex.compile(f"(?<={NEWLINE})(?=[^{NEWLINE}\\]])")
_WORD = regex.compile(r" +|[^ ]+")
_GRAPHEME = regex.compile(r"\X")


class Piece(NamedTuple):
    """Printable text that is kept on one line if it can be."""

    text: str
    style: str = ""
    ends_line: bool = False


class TerminalView:
    def __init__(self, width: int, colour: bool) -> None:
        self.width = max(width, NARROWEST)
        self.colour = colour

    def draw(self, summary: Summary, sample_size: int) -> str:
        extent = [f"{amount}," for amount in summary.extent()]
        extent[-1] = extent[-1].removesuffix(",")
        blocks = [
            [*self._prose(readable(summary.title), BOLD), *self._flow(_spaced(extent))],
            self._comparison(summary),
        ]
        if summary.openings:
            amount = counted(sum(map(len, summary.openings)), "character")
            blocks.append(self._prose(f"First {amount}", BOLD))
            for opening in summary.openings:
                blocks[-1] += self._prose(readable(opening), indent=INDENT)
        cut = [findings for findings in summary.findings if findings.tokens]
        named = len(summary.findings) > 1
        for findings in cut:
            heading = f"First {counted(len(findings.first_tokens), 'token')}"
            labels = _spaced(label(token.label) for token in findings.first_tokens)
            blocks.append([*self._heading(heading, findings, named), *self._flow(labels, INDENT)])
        if any(findings.most_frequent for findings in cut):
            blocks.append([*self._prose("Most frequent", BOLD), *self._most_frequent(cut, named)])
        for findings in cut:
            lines = self._heading("Sample", findings, named)
            for sample in shortened(findings.samples, sample_size):
                if summary.documents > 1:
                    lines += self._prose(readable(sample.origin), DIM, INDENT)
                lines += self._flow(self._sample(sample), INDENT)
            blocks.append(lines)
        return "\n\n".join(map("\n".join, blocks)) + "\n"

    def _heading(self, heading: str, findings: Findings, named: bool) -> list[str]:
        return self._prose(f"{heading}: {readable(findings.name)}" if named else heading, BOLD)

    def _comparison(self, summary: Summary) -> list[str]:
        headings = ["", *summary.figures(summary.findings[0])]
        room = self.width - max(map(len, headings)) - len(GUTTER)
        tables = [
            [_elided(readable(findings.name), room), *summary.figures(findings).values()]
            for findings in summary.findings
        ]
        tables = [_aligned(table, right=True) for table in tables]
        if max(columns(table[0]) for table in tables) <= room:
            return self._side_by_side(tables, _aligned(headings))
        lines = []
        for findings in summary.findings:
            lines += self._prose(readable(findings.name), BOLD)
            for heading, figure in summary.figures(findings).items():
                lines += self._flow(_spaced([f"{heading}:", figure]), INDENT)
        return lines

    def _most_frequent(self, all_findings: list[Findings], named: bool) -> list[str]:
        room = self.width - len(INDENT)
        tables = []
        for findings in all_findings:
            tokens, counts = zip(*findings.most_frequent, strict=True)
            total = findings.tokens
            amounts = _aligned([f"{count:,}" for count in counts], right=True)
            shares = _aligned([percent(count, total) for count in counts], right=True)
            rows = map("  ".join, zip(amounts, shares, map(label, tokens), strict=True))
            heading = [_elided(readable(findings.name), room)] if named else []
            tables.append(_aligned([*heading, *(_clipped(row, room) for row in rows)]))
        return [(INDENT + line).rstrip() for line in self._side_by_side(tables, [], named)]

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

    def _sample(self, sample: Sample) -> Iterator[Piece]:
        """Without colour, brackets mark the tokens."""
        position = 0
        for number, token in enumerate(sample.tokens):
            yield from _skipped(sample.text[position : token.start])
            following = sample.tokens[number + 1 : number + 2]
            shares_text = token.start < position or any(t.start < token.end for t in following)
            # Part of a character, or nothing at all, cannot be shown as a slice of the text.
            own_text = "" if shares_text else sample.text[token.start : token.end]
            text = visible(own_text or token.label) or readable(token.type)
            if not self.colour:
                yield from _lines(f"[{text}]{'?' * token.unknown}", "")
            else:
                style = TOKEN_STYLES[number % len(TOKEN_STYLES)]
                yield from _lines(text, UNKNOWN_STYLE if token.unknown else style)
            position = max(position, token.end)
        yield from _skipped(sample.text[position:])
        if sample.is_cut:
            yield Piece("…", DIM)

    def _prose(self, text: str, style: str = "", indent: str = "") -> list[str]:
        return self._flow((Piece(word, style) for word in _WORD.findall(text)), indent)

    def _flow(self, pieces: Iterable[Piece], indent: str = "") -> list[str]:
        room = self.width - len(indent)
        lines: list[list[Piece]] = [[]]
        used = 0
        for piece in pieces:
            fits_a_line = columns(piece.text) <= room
            for text in [piece.text] if fits_a_line else _GRAPHEME.findall(piece.text):
                if used and used + columns(text) > room:
                    lines.append([])
                    used = 0
                    if text == " ":
                        continue
                lines[-1].append(Piece(text, piece.style))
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


def _clipped(text: str, width: int) -> str:
    if columns(text) <= width:
        return text
    while text and columns(text) >= width:
        text = text[:-1]
    return text + "…"


def _elided(name: str, width: int) -> str:
    """The end of a name, which says the most about a path or a model."""
    return _clipped(name[::-1], max(width, 8))[::-1]
