import random
from pathlib import Path

import pytest
from refusals import assert_no_bug_is_behind

import lexmill as lm

CLEAN = "skip = ['WS']\nerrors = 'token'\n\n[rules]\nNUM = '\\d+'\nWS = '\\s+'\n"


def load(tmp_path, content):
    path = tmp_path / "rules.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return lm.Lexer.load(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "version = 1\n" + CLEAN,
        CLEAN.replace("[rules]", "[Rules]").replace("skip", "SKIP").replace("token", "Token"),
        CLEAN.replace("['WS']", "'WS'"),
    ],
)
def test_a_file_as_people_type_it(tmp_path, content):
    assert list(load(tmp_path, content).tokenize("1 $")) == [("NUM", "1"), ("ERROR", "$")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[rules]\nNUM = "\\d+"', "line 2.*single quotes"),
        ('[rules]\nIF = "if\\b"', "backspace"),
        ("[rules]\nA = 'a'\nA = 'b'", "each name once"),
        ("NUM = '1'", r"below a line that says \[rules\]"),
        ("", "no rules"),
        ("[rules]\nA =\xa0'a'", "line 2.*a no-break space"),
        (f"```toml\n{CLEAN}```", "line 1.*a Markdown fence"),
        ("[rules]\nA = 'a'\nskip = ['A']", r"move it above \[rules\]"),
        ("[rules]\nA = 'a'\nerrors = 'token'", r"move it above \[rules\]"),
        ("[rules]\nA = 7", "rule A must be a regular expression"),
        ("[rules]\nA = 'a*'", "rule A can match empty text"),
        ("skip = [[1]]\n[rules]\nA = 'a'", "skip names .1., which is no rule"),
        ("[rules]\nN = '\\n'\nindent = 'N'", r"move it above \[rules\]"),
        ("[rules]\nA = 'a'\n[modes.m]\nB = 'b'\nbrackets = [['A', 'B']]", "move it above"),
        ("[rules]\nA = 'a'\n[comment]\nB = 'b'", r"a mode's below \[modes.NAME\]"),
        ("[rules]\nA = 'a'\n[modes]\nB = 'b'", r"mode B is no table.*\[modes.comment\]"),
        ("[rules]\nA = { pattern = 'a', convert = 'int' }", "a file holds no code"),
        ("[rules]\nA = { pattern = 'a', psuh = 'main' }", "'psuh', which is none of"),
        ("[rules]\nA = { push = 'main' }", "needs one pattern"),
        ("[rules]\nA = { pattern = 'a', pop = 'false' }", "give true or false"),
        ("indent = true\n[rules]\nA = 'a'", "indent cannot be True"),
        ("version = 2\n[rules]\nA = 'a'", "upgrade lexmill"),
        (CLEAN.encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_bad_file_names_itself_and_the_remedy(tmp_path, content, message):
    with pytest.raises(lm.RuleError, match=rf"rules\.toml: .*{message}"):
        load(tmp_path, content)


def test_rules_may_be_tables_and_may_share_the_names_of_options(tmp_path):
    content = (
        "[rules]\nSKIP = ['SKIP']\nINDENT = 'IN'\n[rules.A]\nPattern = 'a'\nignore-case = true"
    )
    assert [kind for kind, _ in load(tmp_path, content).tokenize("ASKIPIN")] == [
        "A",
        "SKIP",
        "INDENT",
    ]


def test_the_command_reports_every_error_of_every_file(lexmill, tmp_path, examples):
    for name, text in {"a.txt": "if $:\n    x\n  y ?", "b.txt": "ok", "c.txt": "(\n"}.items():
        (tmp_path / name).write_text(text)
    arguments = ["tokenize", "-t", examples / "python.toml", "a.txt", "b.txt", "c.txt"]
    result = lexmill(*arguments, "--all-errors")
    assert result.returncode == 1
    assert result.stdout.splitlines() == ['b.txt\t1:1\tNAME\t"ok"', 'b.txt\t1:3\tNEWLINE\t""']
    assert [line.rpartition(": ")[0] for line in result.stderr.splitlines()[::3]] == [
        "a.txt: line 1, column 4",
        "a.txt: line 3, column 3",
        "a.txt: line 3, column 5",
        "c.txt: line 1, column 1",
        "lexmill",
    ]
    assert result.stderr.endswith("found 4 errors\n")
    assert "--all-errors" in lexmill(*arguments).stderr
    assert lexmill(*arguments[:3], "b.txt", "--all-errors").returncode == 0


ODD_VALUES = [
    *("1", "1.5", "nan", "true", "''", "[]", "{}", "[[]]", "[1]", "[{}]", "1979-05-27", "'main'"),
    *("[['a', 'b']]", "[[['a'], 'b']]", "{ pattern = {} }", "{ pattern = 'a', pop = [] }"),
    *("{ pattern = 'a', push = 1 }", "{ a = { b = 1 } }", "[" * 3000, "9" * 5000, "'WS'"),
]
ODD_KEYS = [
    "skip",
    "errors",
    "match",
    "indent",
    "brackets",
    "version",
    "modes",
    "rules",
    "''",
    "a.b",
]


def damaged(text, rng):
    lines = text.splitlines()
    for _ in range(rng.randint(1, 3)):
        index, other = rng.randrange(len(lines)), rng.choice(lines)
        line = lines[index]
        key, place = line.partition("=")[0], rng.randint(0, len(line))
        lines[index] = rng.choice(
            [
                *("", other, line[:place], line.upper(), f"{key} = {rng.choice(ODD_VALUES)}"),
                line[:place] + rng.choice("'\"[]{}()\\.=*\0é") + line[place:],
                f"{rng.choice(ODD_KEYS)} = {rng.choice(ODD_VALUES)}",
            ]
        )
    if rng.random() < 0.3:
        lines.insert(0, f"{rng.choice(ODD_KEYS)} = {rng.choice(ODD_VALUES)}")
    return "\n".join(lines)


def load_damaged(text, path, rng):
    """A lexer that works, or else the message."""
    path.write_text(damaged(text, rng), encoding="utf-8")
    try:
        lexer = lm.Lexer.load(path)
    except lm.RuleError as error:
        assert_no_bug_is_behind(error)
        return str(error)
    assert all(error.offset <= len(text) for error in lexer.find_errors(text))
    assert lm.Lexer.from_settings(lexer.settings).types == lexer.types
    return None


@pytest.mark.parametrize("name", ["json", "script"])
def test_a_damaged_file_gives_a_lexer_or_an_error_that_names_it(name, tmp_path):
    text = (Path(__file__).parents[2] / f"examples/{name}.toml").read_text(encoding="utf-8")
    rng = random.Random(0)
    messages = [load_damaged(text, tmp_path / "odd.toml", rng) for _ in range(150)]
    assert None in messages
    assert all("odd.toml: " in message for message in messages if message)
