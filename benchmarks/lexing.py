"""Lexers for Python: a flat one against the `re` manual's loop, and richer ones against that."""

import functools
import io
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import tokenize
from collections import namedtuple
from pathlib import Path

import lexmill as lm
from benchmarks import re2c_peer
from benchmarks.corpora import byte_size
from benchmarks.languages import languages
from benchmarks.race import Entrant, Race, each, measured, named, on_texts

TITLE = "Lexing"
PEER = "`finditer` loop"

# In an order that makes the first match the longest, and without `\w`, on which `re` differs.
QUOTED = (
    r"""Q{3}[^Q\\]*(?:(?:\\[\s\S]|Q{1,2}(?!Q))[^Q\\]*)*Q{3}|Q[^Q\\\n]*(?:\\[\s\S][^Q\\\n]*)*Q"""
)
RULES = {
    "COMMENT": r"#[^\n]*",
    "STRING": "[rRbBuUfF]{0,2}(?:" + "|".join(QUOTED.replace("Q", quote) for quote in "\"'") + ")",
    "KEYWORD": r"(?:def|class|return|if|elif|else|for|while|import|from|in|not|and|or|is|None)"
    r"(?![a-zA-Z0-9_])",
    "NAME": r"[a-zA-Z_][a-zA-Z0-9_]*",
    "NUMBER": r"0[xX][0-9a-fA-F_]+|[0-9][0-9_]*(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?[jJ]?",
    "OP": r"\*\*=?|//=?|<<=?|>>=?|->|[-+*/%&|^=<>!:@]=?|[~.,;]",
    "BRACKET": r"[()\[\]{}]",
    "NEWLINE": r"\n",
    "WS": r"[ \t\r\f]+|\\\n",
    "OTHER": r".",
}
PYTHON_RULES = Path(__file__).parents[1] / "examples/python.toml"
BYTECODE = Path(__file__).parents[1] / "build/bytecode"
Token = namedtuple("Token", ["type", "value"])

SMALL_LEXER = r"""
import lexmill as lm
rules = {"NAME": r"[a-zA-Z_]\w*", "NUM": r"\d+", "ADD": r"\+", "EQ": "=", "WS": r"\s+"}
print(next(lm.Lexer(rules, skip=["WS"]).tokenize("x = 1 + 2")).value)
"""
SMALL_LARK = r'''
from lark import Lark
grammar = r"""
start: (NAME | NUM | ADD | EQ)*
NAME: /[a-zA-Z_]\w*/
NUM: /\d+/
ADD: "+"
EQ: "="
%ignore /\s+/
"""
print(next(Lark(grammar, parser=None, lexer="basic").lex("x = 1 + 2")).value)
'''


def alternation(rules):
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in rules.items()))


ALTERNATION = alternation(RULES)


def finditer_tokens(text, pattern=ALTERNATION):
    for match in pattern.finditer(text):
        kind = match.lastgroup
        if kind != "WS":
            yield Token(kind, match.group())


def python_tokens(text):
    return tokenize.generate_tokens(io.StringIO(text).readline)


def reading_python(texts):
    kind = value = None
    for text in texts:
        for token in python_tokens(text):
            kind = token.type
            value = token.string
    return kind, value


def reading(tokenize):
    def work(texts):
        kind = value = None
        for text in texts:
            for token in tokenize(text):
                kind = token.type
                value = token.value
        return kind, value

    return work


def process(name, *arguments):
    """Every entrant has its bytecode cached after the first round, as when it is installed."""
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": str(BYTECODE)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run():
        command = [sys.executable, *arguments]
        return subprocess.run(command, capture_output=True, check=True, env=environment).stdout

    return Entrant(name, lambda: run, bytes)


def rows(corpora):
    lexer = lm.Lexer(RULES, skip=["WS"])
    for name in corpora.names(code=True):
        texts = corpora.texts(name)
        for text in texts[::20]:
            assert list(lexer.tokenize(text)) == list(finditer_tokens(text))
        lines = corpora.lines(name, length=20)
        for label, inputs, targets in [
            (name, texts, (6, 150)),
            (f"{name}, as one text", ["\n".join(texts)], (6, 150)),
            (f"{name}, a 20-character line", lines, (1, 1)),
        ]:
            loop = on_texts(PEER, inputs, reading(finditer_tokens), tuple)
            size = measured(inputs, inputs is lines)
            ours = on_texts("lexmill", inputs, reading(lexer.tokenize), tuple)
            yield Race("`tokenize`, reading each token", label, ours, [loop], targets[0], **size)
            ours = on_texts("lexmill", inputs, each(lexer.scan))
            loop = on_texts(PEER, inputs, reading(finditer_tokens))
            yield Race("`scan`", label, ours, [loop], targets[1], **size)
        yield re2c_peer.row(lexer, name, texts)
        yield from command_line(name, texts)
        yield from real_languages(name, texts)
    yield from other_languages(corpora.lines(corpora.names(code=False)[-1], 2000, 80))
    lark = process(named("lark"), "-c", SMALL_LARK)
    ours = process("lexmill", "-c", SMALL_LEXER)
    yield Race("New process to first token", "five rules", ours, [lark], 1)


def other_languages(sentences):
    for language, rules, text in languages(sentences, 1_000_000):
        tokens = lm.Lexer(rules, skip=["WS"]).tokenize
        loop = functools.partial(finditer_tokens, pattern=alternation(rules))
        assert list(tokens(text)) == list(loop(text))
        ours = on_texts("lexmill", [text], reading(tokens))
        peer = on_texts(PEER, [text], reading(loop))
        work = "`tokenize`, reading each token"
        yield Race(work, f"generated {language}", ours, [peer], 1, byte_size([text]))


def with_modes():
    """RULES again, but every bracket and every quote changes the mode."""
    rules = {name: rule for name, rule in RULES.items() if name not in ("STRING", "BRACKET")}
    switches = {"OPEN": lm.Rule(r"[(\[{]", push="main"), "CLOSE": lm.Rule(r"[)\]}]", pop=True)}
    modes = {}
    for quote in ['"""', "'''", '"', "'"]:
        mode = f"string{len(modes)}"
        switches[mode.upper()] = lm.Rule("[rRbBuUfF]{0,2}" + quote, push=mode)
        text = rf"(?:[^{quote[0]}\\]|\\[\s\S])+" + f"|{quote[0]}" * (len(quote) > 1)
        modes[mode] = {"END": lm.Rule(quote, pop=True), "TEXT": text}
    return lm.Lexer(switches | rules, modes=modes, skip=["WS"], errors="token")


def real_languages(name, texts):
    """The peer of a lexer with modes or indentation is our own flat one, on the same text."""
    settings = lm.Lexer.load(PYTHON_RULES).settings | {"errors": "token"}
    python = lm.Lexer.from_settings(settings)
    ours = on_texts("lexmill", texts, reading(python.tokenize))
    peer = on_texts(f"`tokenize` of Python {platform.python_version()}", texts, reading_python)
    yield Race("Python's rules, `tokenize`", name, ours, [peer], 10, byte_size(texts))

    unindented = lm.Lexer.from_settings(settings | {"indent": None, "brackets": []})
    flat = lm.Lexer(RULES, skip=["WS"])
    for work, lexer, plain in [("Indentation", python, unindented), ("Modes", with_modes(), flat)]:
        for label, inputs in [(name, texts), (f"{name}, as one text", ["\n".join(texts)])]:
            for call, run in [("tokenize", reading), ("scan", each)]:
                ours = on_texts("lexmill", inputs, run(getattr(lexer, call)))
                peer = on_texts("flat lexmill", inputs, run(getattr(plain, call)))
                yield Race(f"{work}, `{call}`", label, ours, [peer], 0.5, byte_size(texts))

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source.txt")
        source.write_text("\n".join(texts), encoding="utf-8")

        def from_file(read):
            with source.open(encoding="utf-8") as file:
                return reading(python.tokenize)([read(file)])

        ours = Entrant("lexmill", lambda: lambda: from_file(lambda file: file), tuple)
        peer = Entrant("read whole", lambda: lambda: from_file(lambda file: file.read()), tuple)
        yield Race("Python's rules, an open file", name, ours, [peer], size=byte_size(texts))


def command_line(name, texts):
    """The command also starts Python, reads the file and writes a line a token."""
    with tempfile.TemporaryDirectory() as folder:
        rules, source = Path(folder, "rules.toml"), Path(folder, "source.txt")
        table = "".join(f"{rule} = {json.dumps(pattern)}\n" for rule, pattern in RULES.items())
        rules.write_text(f'skip = ["WS"]\n[rules]\n{table}')
        source.write_text("\n".join(texts), encoding="utf-8")
        command = [sys.executable, "-m", "lexmill", "tokenize", "-t", rules, source]

        def run():
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

        loop = on_texts(PEER, texts, reading(finditer_tokens))
        ours = Entrant("lexmill", lambda: run)
        yield Race("`lexmill tokenize`", name, ours, [loop], size=byte_size(texts))
