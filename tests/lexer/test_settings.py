import json

import pytest

import lexmill as lm


def test_settings_keep_the_order_of_rules_through_json():
    lexer = lm.Lexer({"ON": "on", "ID": "[a-z]+", "WS": " "}, skip=["WS"], errors="token")
    copy = lm.Lexer.from_settings(json.loads(json.dumps(lexer.settings, sort_keys=True)))
    assert copy.settings == lexer.settings
    assert list(copy.tokenize("on one$")) == [("ON", "on"), ("ID", "one"), ("ERROR", "$")]


def test_modes_and_indentation_survive(python, script):
    for lexer, text in [(python, "if (a\n):\n b"), (script, '"a${b}" /* /* */ */')]:
        copy = lm.Lexer.from_settings(json.loads(json.dumps(lexer.settings, sort_keys=True)))
        assert copy.types == lexer.types
        assert list(copy.tokenize(text)) == list(lexer.tokenize(text))


def test_converters_are_not_saved():
    with pytest.raises(ValueError, match=r"rule N has a converter.*pickle"):
        _ = lm.Lexer({"N": lm.Rule("1", convert=int)}).settings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rules": [["A", {"pattern": "a", "convert": "eval"}]]}, "holds no code"),
        ({"rules": [["A", "a"]], "version": 2}, "upgrade lexmill"),
        ({"rules": [["A", "a"]], "colour": 1}, "'colour' is none of"),
        ({"rules": [1]}, "rules is no table"),
        ({}, "a dict with its rules"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(lm.RuleError, match=message):
        lm.Lexer.from_settings(settings)
