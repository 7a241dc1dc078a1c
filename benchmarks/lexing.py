"""A flat lexer for Python, with strings and comments, against the loop from the `re` manual."""

import json
import re
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

import lexmill as lm
from benchmarks.corpora import byte_size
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
ALTERNATION = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in RULES.items()))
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


def finditer_tokens(text):
    for match in ALTERNATION.finditer(text):
        kind = match.lastgroup
        if kind != "WS":
            yield Token(kind, match.group())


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
    def run():
        return subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout

    return Entrant(name, lambda: run, bytes)


def rows(corpora):
    lexer = lm.Lexer(RULES, skip=["WS"])
    for name in corpora.names(code=True):
        texts = corpora.texts(name)
        for text in texts[::20]:
            assert list(lexer.tokenize(text)) == list(finditer_tokens(text))
        lines = corpora.lines(name, length=20)
        for label, inputs, targets in [
            (name, texts, (6, 75)),
            (f"{name}, as one text", ["\n".join(texts)], (6, 75)),
            (f"{name}, a 20-character line", lines, (1, 1)),
        ]:
            loop = on_texts(PEER, inputs, reading(finditer_tokens), tuple)
            size = measured(inputs, inputs is lines)
            ours = on_texts("lexmill", inputs, reading(lexer.tokenize), tuple)
            yield Race("`tokenize`, reading each token", label, ours, [loop], targets[0], **size)
            ours = on_texts("lexmill", inputs, each(lexer.scan))
            loop = on_texts(PEER, inputs, reading(finditer_tokens))
            yield Race("`scan`", label, ours, [loop], targets[1], **size)
        yield from command_line(name, texts)
    lark = process(named("lark"), "-c", SMALL_LARK)
    ours = process("lexmill", "-c", SMALL_LEXER)
    yield Race("New process to first token", "five rules", ours, [lark], 1)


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
