import random
import string

import pytest
from click.testing import CliRunner

import lexmill as lm
from lexmill.cli import lexmill


@pytest.fixture
def inspect(tmp_path, monkeypatch):
    """The command's output, run in this process and in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments):
        words = ["inspect", *map(str, arguments)]
        return CliRunner().invoke(lexmill, words, catch_exceptions=False).stdout

    return run


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Files of small models, by kind. Outside ASCII, all is bytes, or unknown to `wordpiece`."""
    folder = tmp_path_factory.mktemp("models")
    paths = {kind: folder / f"{kind}.json" for kind in ("bpe", "wordpiece", "unigram")}
    texts = ["The mill turns all day, and the miller sleeps.", " ".join(string.ascii_letters)] * 9
    for kind, path in paths.items():
        size = {"bpe": 280, "wordpiece": 90, "unigram": 325}[kind]
        lm.Tokenizer.train(texts, model=kind, vocab_size=size, progress=False).save(path)
    return paths


@pytest.fixture
def story(tmp_path):
    """Many lines, of many lengths."""
    rng = random.Random(0)
    words = ["mill", "turns", "all", "day,", "and", "the", "miller", "sleeps."]
    lines = (" ".join(rng.choices(words, k=rng.randrange(1, 30))) for _ in range(400))
    path = tmp_path / "story.txt"
    path.write_text("There was a card party.\n" + "\n".join(lines))
    return path


@pytest.fixture
def hostile():
    """Text that a terminal, a console library, a browser or a template might act on."""
    return (
        "\x1b[31mred\x1b]0;title\x07 \x9b2J\r\x08 [bold]x[/bold] \u202eevil {0} $x$ "
        "\"'><img src=x.png onerror=\"document.title='ran'\"></script></style>"
        "<script>document.title='ran'</script><!-- &amp;"
    )
