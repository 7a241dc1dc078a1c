import json

import lexmill as lm


def test_settings_keep_the_order_of_rules_through_json():
    lexer = lm.Lexer({"ON": "on", "ID": "[a-z]+", "WS": " "}, skip=["WS"], errors="token")
    copy = lm.Lexer.from_settings(json.loads(json.dumps(lexer.settings, sort_keys=True)))
    assert copy.settings == lexer.settings
    assert list(copy.tokenize("on one$")) == [("ON", "on"), ("ID", "one"), ("ERROR", "$")]
