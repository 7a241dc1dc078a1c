import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import regex
from reference import random_pattern, random_text

import lexmill as lm
from lexmill import Rule

pytestmark = pytest.mark.usefixtures("each_path")


def lenient(lexer):
    return lm.Lexer.from_settings(lexer.settings | {"errors": "token"})


def test_nested_comments(lex, script):
    assert lex(script, "/* a /* b */ c */ d") == [("NAME", "d")]


def test_interpolation(types, script):
    assert types(script, '"a ${ {x} + "${y}" } $b"') == (
        "QUOTE TEXT INSERT LBRACE NAME RBRACE OP QUOTE INSERT NAME RBRACE QUOTE RBRACE TEXT QUOTE"
    )


def test_push_with_pop_replaces_the_mode(types):
    modes = {
        "key": {"KEY": "[a-z]+", "EQ": Rule("=", pop=True, push="value")},
        "value": {"VALUE": "[a-z=]+", "END": Rule(">", pop=True)},
    }
    lexer = lm.Lexer({"OPEN": Rule("<", push="key"), "TEXT": "[a-z]+"}, modes=modes)
    assert types(lexer, "<a=b=c>d") == "OPEN KEY EQ VALUE END TEXT"


def test_a_name_in_several_modes_has_one_id(script):
    assert len(set(script.types)) == len(script.types)
    assert script.scan('""').ids.tolist() == [script.types.index("QUOTE")] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\n /* b /* c */", "line 2, column 2: the text ends inside mode comment"),
        ('x "a${ "b"', "line 1, column 5: the text ends inside mode main"),
        ("a\n  }", "line 2, column 3: '}' closes a mode, but none is open"),
        ('"a\\\n"', "line 1, column 3: rule TEXT in mode string began at"),
        ("{ ? }", "line 1, column 3: no rule matches '?'"),
        ("{" * 10_001, "column 10001: this is nested more than 10,000 deep"),
    ],
    ids=range(6),
)
def test_errors(lex, script, text, message):
    with pytest.raises(lm.LexError, match=regex.escape(message)):
        lex(script, text)


def test_nesting_up_to_the_limit(lex, script):
    assert lex(script, "/*" * 10_000 + "*/" * 10_000 + "x") == [("NAME", "x")]


def test_pops_return_to_the_right_mode_from_any_depth(types, script):
    rng = random.Random(0)

    def nested(depth):
        if depth == 0:
            return "x", "NAME"
        text, kinds = nested(depth - 1)
        if rng.random() < 0.5:
            return f"{{{text}}}y", f"LBRACE {kinds} RBRACE NAME"
        return f'"${{{text}}}y"', f"QUOTE INSERT {kinds} RBRACE TEXT QUOTE"

    texts, kinds = zip(*(nested(rng.randint(0, 30)) for _ in range(200)), strict=True)
    assert types(script, " ".join(texts)) == " ".join(kinds)


def test_look_behind_reaches_across_a_switch(types):
    inner = {"EDGE": Rule(r"\bx", pop=True), "INSIDE": Rule("x", pop=True)}
    lexer = lm.Lexer({"OPEN": Rule("[a!]", push="inner")}, modes={"inner": inner})
    assert types(lexer, "ax!x" * 300) == " ".join(["OPEN INSIDE OPEN EDGE"] * 300)


def test_error_tokens(lex, script):
    assert lex(lenient(script), "} ?? /*") == [("ERROR", "}"), ("ERROR", "??"), ("ERROR", "")]
    with pytest.raises(lm.LexError, match="nested more than"):
        lex(lenient(script), "{" * 10_001)


def test_every_error_in_one_pass(script):
    errors = list(script.find_errors("a ? b\n} c\n/* d", file="x.txt"))
    assert [(error.file, error.line, error.column) for error in errors] == [
        ("x.txt", 1, 3),
        ("x.txt", 2, 1),
        ("x.txt", 3, 1),
    ]
    assert list(script.find_errors("a b")) == []
    assert len(list(script.find_errors("{" * 30_000))) == 1


def test_failed_long_tokens_take_linear_time_across_switches():
    rules = {"LONG": r"<[^!]*!", "OPEN": Rule("<", push="inner")}
    lexer = lm.Lexer(rules, modes={"inner": {"FAR": ">[^!]*!", "CLOSE": Rule(">", pop=True)}})
    assert len(lexer.scan("<>" * 300_000)) == 600_000


@pytest.mark.parametrize(
    ("rules", "modes", "message"),
    [
        ({"A": Rule("a", push="b")}, {}, "rule A pushes 'b', which is no mode; the modes are main"),
        ({"A": "a"}, {"m": {"B": "b"}}, "nothing leads to mode m"),
        ({"A": Rule("a", push="m")}, {"m": {"B": "b*"}}, "rule B of mode m can match empty"),
        ({"A": Rule("a", push="m")}, {"m": {}}, "the rules of mode m as a dict"),
        ({"A": "a"}, {"main": {"B": "b"}}, "rename that mode"),
        ({"A": "a"}, ["m"], "modes as a dict"),
        ({"A": Rule("a", pop="m")}, {}, "give true or false"),
        ({"A": Rule("a", push=True)}, {}, "give the name of a mode"),
    ],
)
def test_bad_modes_are_refused(rules, modes, message):
    with pytest.raises(lm.RuleError, match=message):
        lm.Lexer(rules, modes=modes)


def test_modes_pickle_and_are_shared_by_threads(script):
    lexer = pickle.loads(pickle.dumps(script))
    texts = [f'{{ "a${{x{n}}}" /* b */ }}' * 2000 for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: lexer.scan(text).ends.tolist(), texts))
    assert found == [[token.end for token in script.tokenize(text)] for text in texts]


def plain_loop(modes, text, skip, match):
    """What a lexer with `errors="token"` gives, as (type, start, end)."""
    compiled = {name: regex.compile(r.pattern) for m in modes.values() for name, r in m.items()}
    stack = ["main"]
    spans = []
    start = 0
    last_fault = None
    while start < len(text):
        name, end = None, start
        for candidate in modes[stack[-1]]:
            found = compiled[candidate].match(text, start)
            if found and found.end() > end and (name is None or match == "longest"):
                name, end = candidate, found.end()
        rule = modes[stack[-1]].get(name)
        fault = "gap" if rule is None else "pop" if rule.pop and len(stack) == 1 else None
        end = max(end, start + 1)
        if fault:
            spans.append(("ERROR", spans.pop()[1] if fault == last_fault else start, end))
        else:
            stack[len(stack) - rule.pop :] = [rule.push] if rule.push else []
            spans += [] if name in skip else [(name, start, end)]
        start, last_fault = end, fault
    return spans + [("ERROR", start, start)] * (len(stack) > 1)


def random_lexer(rng):
    names = ["main", "one", "two"][: rng.randint(1, 3)]
    while True:
        beyond = rng.random() < 0.3
        modes = {
            mode: {
                f"{mode}{number}": Rule(
                    random_pattern(rng, rng.randint(0, 3), beyond),
                    push=rng.choice([*names, None, None, None]),
                    pop=rng.random() < 0.3,
                )
                for number in range(rng.randint(1, 4))
            }
            for mode in names
        }
        options = {
            "skip": [name for rules in modes.values() for name in rules if rng.random() < 0.2],
            "match": rng.choice(["longest", "longest", "first"]),
        }
        others = {mode: modes[mode] for mode in names[1:]}
        try:
            return lm.Lexer(modes["main"], modes=others, errors="token", **options), modes, options
        except lm.RuleError:
            continue


@pytest.mark.parametrize("seed", range(40))
def test_random_modes_agree_with_a_plain_loop(seed, trickle):
    rng = random.Random(seed)
    lexer, modes, options = random_lexer(rng)
    # The plain loop backtracks, which takes too long on a long text for some patterns.
    patterns = "".join(rule.pattern for rules in modes.values() for rule in rules.values())
    lengths = [0, 1, 2, 9, 20] if regex.search(r"\)[*+{]", patterns) else [1, 2, 9, 60, 700, 3000]
    for length in lengths * 2:
        text = random_text(rng, length)
        expected = plain_loop(modes, text, **options)
        spans = lexer.scan(text)
        kinds = [lexer.types[kind] for kind in spans.ids]
        assert list(zip(kinds, spans.starts, spans.ends, strict=True)) == expected
        for source in (text, trickle(text, [rng.randint(1, 400) for _ in range(5)])):
            assert [(t.type, t.start, t.end) for t in lexer.tokenize(source)] == expected
