import pytest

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
        ("[rules]\nA = 'a'\nskip = ['A']", r"move it above \[rules\]"),
        ("[rules]\nA = 'a'\nerrors = 'token'", r"move it above \[rules\]"),
        ("[rules]\nA = 7", "rule A must be a regular expression"),
        ("[rules]\nA = 'a*'", "rule A can match empty text"),
        ("skip = [[1]]\n[rules]\nA = 'a'", "skip cannot be"),
        ("version = 2\n[rules]\nA = 'a'", "upgrade lexmill"),
        (CLEAN.encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_bad_file_names_itself_and_the_remedy(tmp_path, content, message):
    with pytest.raises(lm.RuleError, match=rf"rules\.toml: .*{message}"):
        load(tmp_path, content)
