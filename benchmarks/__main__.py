import importlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click

from benchmarks import SECTIONS
from benchmarks.corpora import Corpora
from lexmill.core.files import written_whole

ROOT = Path(__file__).parents[1]
HEADER = "| Work | Input | Cores | lexmill | Best peer | Ratio | Target |\n" + "|---" * 7 + "|"


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option(
    "--corpora",
    type=click.Path(file_okay=False, resolve_path=True),
    default=ROOT.parent / "shared/data/corpora",
    help="A folder with a corpus in each .jsonl, .jsonl.gz or text file, or in each subfolder.",
)
@click.option("--only", default="", help="Run the rows whose 'work, input' matches this regex.")
@click.option("--rounds", default=3, show_default=True, help="The best of this many counts.")
@click.option("--megabytes", type=float, help="Take an even sample of this size from each corpus.")
@click.option("--scale", default=1, help="Repeat each corpus this many times.")
@click.option("--cores", type=click.Choice(["one", "all", "both"]), default="both")
@click.option("--write", is_flag=True, help="Put the tables in docs/benchmarks.md.")
@click.option("--worker", hidden=True)
def main(sections, cores, write, worker, **options):
    """Race lexmill against its peers, in all sections or in those named."""
    if worker:
        run_section(**json.loads(worker))
        return
    if not Path(options["corpora"]).is_dir():
        raise click.UsageError(f"there is no folder {options['corpora']}; name one with --corpora")
    if write and (options["only"] or options["megabytes"] or options["scale"] > 1):
        raise click.UsageError("--write takes whole sections at their usual size")
    for section in sections or SECTIONS:
        title = importlib.import_module(f"benchmarks.{section}").TITLE
        click.echo(f"## {title}\n\n{HEADER}")
        rows = []
        for setting in ["one", "all"] if cores == "both" else [cores]:
            rows += run_apart(section=section, one_core=setting == "one", **options)
        click.echo()
        if write:
            write_table(title, "\n".join([HEADER, *rows]))


def run_apart(**job):
    """Peers size their thread pools once, so each core count gets a process of its own."""
    command = [sys.executable, "-m", "benchmarks", "--worker", json.dumps(job, default=str)]
    rows = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as process:
        for line in process.stdout:
            if line.startswith("| "):
                click.echo(line, nl=False)
                rows.append(line.rstrip())
    if process.returncode:
        raise SystemExit(process.returncode)
    return rows


def run_section(section, one_core, corpora, only, rounds, megabytes, scale):
    if one_core:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    cores = len(os.sched_getaffinity(0))
    module = importlib.import_module(f"benchmarks.{section}")
    for row in module.rows(Corpora(corpora, megabytes, scale)):
        if (one_core or row.parallel) and re.search(only, f"{row.work}, {row.input}"):
            ours, peer, ratio = row.run(rounds)
            target = row.target or ""
            if isinstance(target, int | float):
                target = f"{target:g}x" + (", missed" if ratio < target else "")
            shown = "" if ratio is None else f"{ratio:.{1 + (ratio < 10)}f}x"
            cells = [row.work, row.input, cores, ours, peer, shown, target]
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def write_table(title, table):
    """Replace the first table below the section's heading, and leave the prose alone."""
    path = ROOT / "docs/benchmarks.md"
    page = path.read_text(encoding="utf-8")
    before, _, rest = page.partition(f"\n## {title}\n")
    body, following, rest = rest.partition("\n## ")
    body, found = re.subn(r"(?m)(^\|.*\n)+", lambda _: table + "\n", body, count=1)
    body += "" if found else f"\n{table}\n"
    with written_whole(path) as file:
        file.write(f"{before}\n## {title}\n{body}{following}{rest}".encode())


main()
