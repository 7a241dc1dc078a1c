import pytest
from click.testing import CliRunner
from public_data import public_file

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


@pytest.fixture
def story():
    return public_file("stories/the-queen-of-spades.txt")


@pytest.fixture
def hostile():
    """Text that a terminal, a console library, a browser or a template might act on."""
    return (
        "\x1b[31mred\x1b]0;title\x07 \x9b2J\r\x08 [bold]x[/bold] \u202eevil {0} $x$ "
        "\"'><img src=x.png onerror=\"document.title='ran'\"></script></style>"
        "<script>document.title='ran'</script><!-- &amp;"
    )
