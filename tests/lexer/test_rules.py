import pickle
import random
import re

import pytest

import lexmill as lm
from lexmill import Rule

NUMBERS = {"NUM": Rule("[0-9_]+", convert=int), "WS": r"\s+"}


def test_a_converter_gives_the_value():
    lexer = pickle.loads(pickle.dumps(lm.Lexer(NUMBERS, skip=["WS"])))
    assert [(*token, token.start, token.end) for token in lexer.tokenize("7 042")] == [
        ("NUM", 7, 0, 1),
        ("NUM", 42, 2, 5),
    ]


def test_a_converter_that_raises_is_an_error_at_its_token():
    lexer = lm.Lexer(NUMBERS, skip=["WS"])
    with pytest.raises(lm.LexError, match="line 2, column 2: '1__0' is no valid NUM") as caught:
        list(lexer.tokenize("1\n 1__0"))
    assert isinstance(caught.value.__cause__, ValueError)
    assert [error.offset for error in lexer.find_errors("_ 1 ? _")] == [0, 4, 6]
    assert list(lm.Lexer(NUMBERS, errors="token").tokenize("_")) == [("ERROR", "_")]


def test_a_converter_cannot_end_the_tokens_in_silence():
    lexer = lm.Lexer({"A": Rule("a", convert=lambda text: next(iter(())))})
    with pytest.raises(lm.LexError, match="StopIteration"):
        list(lexer.tokenize("a"))


def test_each_mode_has_its_own_converters():
    modes = {"hex": {"NUM": Rule("[0-9]+", convert=lambda text: int(text, 16), pop=True)}}
    lexer = lm.Lexer({**NUMBERS, "X": Rule("x", push="hex")}, modes=modes, skip=["X"])
    assert list(lexer.tokenize("10x10")) == [("NUM", 10), ("NUM", 16)]


@pytest.mark.parametrize("match", ["longest", "first"])
def test_literals_need_no_escapes_and_the_longest_wins(lex, match):
    texts = ["*", "**", "**=", "(", "[", "\\", ".", "a b", "#", "|", "\n", "é"]
    lexer = lm.Lexer({"OP": texts, "WS": " "}, skip=["WS"], match=match)
    assert lex(lexer, " ".join(texts)) == [("OP", text) for text in texts]


def test_keywords_in_any_case(types):
    rules = {"KEYWORD": Rule({"select", "from"}, ignore_case=True), "ID": r"\w+", "WS": " "}
    assert types(lm.Lexer(rules, skip=["WS"]), "SELECT fromage From") == "KEYWORD ID KEYWORD"


@pytest.mark.parametrize("each_its_own", [False, True])
def test_thousands_of_keywords(each_its_own):
    rng = random.Random(0)
    words = {"".join(rng.choices("abcefghijklmnop_", k=rng.randint(2, 12))) for _ in range(5000)}
    keywords = {word.upper(): [word] for word in sorted(words)}
    rules = keywords if each_its_own else {"KEYWORD": words}
    lexer = lm.Lexer({**rules, "ID": r"[a-z_]\w*", "WS": " "}, skip=["WS"])
    assert lexer.slow_rules == {}
    texts = [text for word in sorted(words) for text in (word, word[:-1], word + "a")]
    assert list(lexer.tokenize(" ".join(texts))) == [
        ("ID" if text not in words else text.upper() if each_its_own else "KEYWORD", text)
        for text in texts
    ]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"A": []}, "one or more literal texts"),
        ({"A": ["a", ""]}, "each a non-empty str"),
        ({"A": [re.compile("a")]}, "each a non-empty str"),
        ({"A": Rule("a", convert="int")}, "give a function"),
        ({"ID": "[a-z]+", "IF": ["if", "else"]}, "IF can never win against rule ID"),
    ],
)
def test_bad_rules_are_refused(rules, message):
    with pytest.raises(lm.RuleError, match=message):
        lm.Lexer(rules)


def test_a_lexer_does_not_change_with_its_arguments():
    rule = Rule(["a"])
    lexer = lm.Lexer({"A": rule})
    rule.pattern.append("b")
    lexer.settings["rules"][0][1].append("c")
    assert lexer.settings["rules"] == [["A", ["a"]]]
    assert repr(Rule("a", pop=True)) == "Rule('a', pop=True)"
