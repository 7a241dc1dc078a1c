from pathlib import Path

import lark
import pytest
from small_tokenizers import SUMS_LEXER as LEXER

import lexmill as lm

SUMS = """
start: "let" NAME "=" sum | sum "==" sum
?sum: product | sum "+" product
?product: NUM | product "*" NUM
%declare NAME NUM
"""


def test_lark_gives_the_tree_and_places_that_its_own_lexer_does():
    options = {"parser": "lalr", "keep_all_tokens": True}
    ours = lark.Lark(SUMS, lexer=LEXER.for_lark(), **options)
    terminals = "NAME: /[a-z]+/\nNUM: /[0-9]+/\n%ignore /\\s+/"
    theirs = lark.Lark(SUMS.replace("%declare NAME NUM", terminals), **options)

    def places(tree):
        tokens = tree.scan_values(lambda _: True)
        return [
            (t.start_pos, t.end_pos, t.line, t.column, t.end_line, t.end_column) for t in tokens
        ]

    for text in ["let letter = 1 +\n 2 * 03", "1 == 2"]:
        assert ours.parse(text) == theirs.parse(text)
        assert places(ours.parse(text)) == places(theirs.parse(text))
    assert [token.value for token in ours.parse("1 == 02").children] == [1, "==", 2]


def test_lark_errors_and_recovery():
    parser = lark.Lark(SUMS, parser="lalr", lexer=LEXER.for_lark())
    with pytest.raises(lark.UnexpectedToken, match="line 2, column 2"):
        parser.parse("1 +\n * 2 == 3")
    with pytest.raises(lm.LexError, match="column 3"):
        parser.parse("1 ?")
    assert parser.parse("1 + * 2 == 3", on_error=lambda _: True) == parser.parse("1 + 2 == 3")
    with pytest.raises(lm.RuleError, match="the grammar has '-'"):
        lark.Lark('start: "-"', parser="lalr", lexer=LEXER.for_lark())


def test_lark_parses_indented_blocks_from_a_file(tmp_path):
    python = lm.Lexer.load(Path(__file__).parents[2] / "examples/python.toml")
    grammar = """
    start: statement+
    statement: NAME NEWLINE | "if"i NAME ":" NEWLINE INDENT statement+ DEDENT -> block
    %declare NAME NEWLINE INDENT DEDENT
    """
    (tmp_path / "a.py").write_text("IF a:\n  if b:\n    c\nd")
    with (tmp_path / "a.py").open() as file:
        tree = lark.Lark(grammar, parser="lalr", lexer=python.for_lark()).parse(file)
    shape = [node.data for node in tree.iter_subtrees_topdown()]
    assert shape == ["start", "block", "block", "statement", "statement"]
    assert len(tree.children) == 2
