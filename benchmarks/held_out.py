"""Gathers three corpora that nothing is tuned on, from Debian's packages. It needs `apt-get`.

python -m benchmarks.held_out FOLDER
python -m benchmarks --corpora FOLDER
"""

import json
import random
import subprocess
import tempfile
from html.parser import HTMLParser
from pathlib import Path

import click

CORPUS_BYTES = 15_000_000
LANGUAGES = ["ru", "zh-cn", "ja", "de", "es"]
# Each corpus has an equal share from each of its packages, of the files that match the pattern.
SOURCES = {
    "manuals": {"linux-doc-6.1": "*.rst.txt", "python3.11-doc": "*.rst.txt"},
    "go-code": {"golang-1.19-src": "*.go"},
    "translations": {f"libreoffice-help-{language}": "*.html" for language in LANGUAGES},
}
# Longer files are mostly generated tables.
LONGEST_FILE = 200_000


class Paragraphs(HTMLParser):
    """The running text of a help page, without its menus, code and footer."""

    def __init__(self, page):
        super().__init__()
        self.found, self.inside = [], False
        self.feed(page.partition("<footer")[0])

    def handle_starttag(self, tag, attrs):
        if tag == "p":
            self.found.append("")
            self.inside = True

    def handle_endtag(self, tag):
        self.inside &= tag != "p"

    def handle_data(self, data):
        if self.inside:
            self.found[-1] += data


def documents(package, pattern, seen):
    """The package's texts, in a mixed but fixed order, without the paragraphs that are `seen`."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "--extract", *Path(folder).glob("*.deb"), folder], check=True)
        paths = sorted(path for path in Path(folder).rglob(pattern) if path.is_file())
        random.Random(0).shuffle(paths)
        for path in paths:
            # The kernel's manual has translations, which are not English.
            if "translations" in path.parts or path.stat().st_size > LONGEST_FILE:
                continue
            text = path.read_text(encoding="utf-8", errors="replace")
            if path.suffix == ".html":
                # Every page repeats some paragraphs, which would flatter a cache.
                paragraphs = dict.fromkeys(" ".join(p.split()) for p in Paragraphs(text).found)
                text = "\n\n".join(p for p in paragraphs if p not in seen)
                seen.update(paragraphs)
            if text:
                yield text


def up_to(size, texts):
    for text in texts:
        yield text
        if (size := size - len(text.encode())) <= 0:
            return


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder):
    """Write a JSON Lines file for each corpus into FOLDER."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, sources in SOURCES.items():
        share = CORPUS_BYTES / len(sources)
        seen = {""}
        if name == "translations":
            # What is not yet translated stands in English, so the English pages count as seen.
            list(documents("libreoffice-help-en-us", "*.html", seen))
        parts = (up_to(share, documents(*source, seen)) for source in sources.items())
        texts = [text for part in parts for text in part]
        random.Random(0).shuffle(texts)
        lines = (json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
        (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
        click.echo(f"{name}: {len(texts):,} texts, {len(''.join(texts).encode()) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
