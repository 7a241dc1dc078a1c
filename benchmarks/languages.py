"""Rules as users write them for other languages, each with a text made from a seed.

In each table the first match is the longest, so that one big alternation gives the same tokens.
"""

import json
import random

C_WORDS = (
    "auto|break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|"
    "inline|int|long|return|short|signed|sizeof|static|struct|switch|typedef|unsigned|void|while"
)
SQL_WORDS = (
    "select|from|where|group|by|order|having|join|left|right|inner|outer|on|as|and|or|not|null|is|"
    "in|like|between|insert|into|values|update|set|delete|create|table|distinct|limit"
)

JSON = {
    "STRING": r'"(?:[^"\\]|\\.)*"',
    "NUMBER": r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?",
    "WORD": "true|false|null",
    "MARK": r"[][{}:,]",
    "WS": r"[ \n]+",
}
C = {
    "COMMENT": r"/\*[\s\S]*?\*/|//.*",
    "DIRECTIVE": r"(?m:^)#(?:\\\n|.)*",
    "STRING": r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+\'""",
    "KEYWORD": rf"(?:{C_WORDS})\b",
    "NAME": r"[A-Za-z_]\w*",
    "NUMBER": r"0[xX][0-9a-fA-F]+|[0-9]+(?:\.[0-9]*)?[uUlLf]*",
    "OP": r"->|\+\+|--|&&|\|\||[-+*/%&|^<>=!]=?|[][(){};,.?:~]",
    "WS": r"\s+",
}
# The look-ahead makes this a slow rule, which every name may begin.
C_WITH_CALLS = dict([*list(C.items())[:4], ("CALL", r"[A-Za-z_]\w*(?= *\()"), *list(C.items())[4:]])
SQL = {
    "COMMENT": "--.*",
    "KEYWORD": rf"(?i:{SQL_WORDS})\b",
    "FIELD": r"(?<=\.)[^\W\d]\w*",
    "NAME": r"[^\W\d]\w*",
    "STRING": "'(?:[^']|'')*'",
    "NUMBER": r"\d+",
    "OP": r"<>|[<>]=?|[-+*/=(),.;]",
    "WS": r"\s+",
}
CSV = {"QUOTED": '"(?:[^"]|"")*"', "FIELD": '[^",\n]+', "COMMA": ",", "WS": "\n"}


def languages(sentences, size):
    """Each one's name, rules and about `size` characters, with strings from the sentences."""
    rng = random.Random(0)

    def name(letters="abcdefghiklmnoprstu_"):
        return "".join(rng.choices(letters, k=rng.randint(1, 9)))

    def prose(without=""):
        return rng.choice(sentences).translate(dict.fromkeys(map(ord, without)))

    def record():
        fields = {"id": rng.randrange(10**6), "text": prose(), "tags": [name(), None, rng.random()]}
        return json.dumps(fields, ensure_ascii=False, indent=rng.choice([None, 2]))

    def statement():
        kind, number = rng.choice(C_WORDS.split("|")), rng.randrange(999)
        return rng.choice(
            [
                f"    {kind} {name()} = {name()}->{name()}[{name()} + {number}];",
                f"    if ({name()} != 0x{number:x} && {name()}({name()}, &{name()})) {{",
                f"    /* {prose('*')} */ }}",
                f"    {name()}.{name()} *= {name()} / 2.5f; // {name()}",
                f'#include "{name()}.h"',
            ]
        )

    def query():
        table, column = name("абвгдеклмнорст"), name()
        words = [rng.choice([word, word.upper()]) for word in rng.sample(SQL_WORDS.split("|"), 3)]
        quoted = prose("'")
        return f"{words[0]} {table}.{column}, 12 {words[1]} {table} {words[2]} x <> '{quoted}';"

    def row():
        quoted = prose('"')
        return f'{rng.randrange(10**6)},{name()},"{quoted}",,{rng.random():.3f}'

    for label, rules, line in [
        ("JSON", JSON, record),
        ("C", C, statement),
        ("C with a slow rule", C_WITH_CALLS, statement),
        ("SQL", SQL, query),
        ("CSV", CSV, row),
    ]:
        lines = [line() for _ in range(2000)]
        count = size * len(lines) // sum(map(len, lines))
        yield label, rules, "\n".join(rng.choices(lines, k=count))
