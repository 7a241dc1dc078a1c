"""A calculator with variables. It reads statements from a file, or from standard input.

$ echo 'r = 2; 3 * r ^ 2' | python examples/calculator.py
12
"""

import math
import operator
import sys

import lexmill as lm

LEXER = lm.Lexer(
    {
        "NUMBER": lm.Rule(r"[0-9]+(?:\.[0-9]+)?", convert=float),
        "NAME": r"[a-zA-Z_]\w*",
        "SUM": ["+", "-"],
        "PRODUCT": ["*", "/"],
        "POWER": ["^"],
        "EQUALS": ["="],
        "OPEN": ["("],
        "CLOSE": [")"],
        "END": [";", "\n"],
        "SPACE": r"[ \t\r]+|#.*",
    },
    skip=["SPACE"],
)
OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}
# The operators that bind more tightly than each one, and so belong to its right side.
TIGHTER = {"SUM": ("PRODUCT", "POWER"), "PRODUCT": ("POWER",), "POWER": ("POWER",)}


def run(text):
    """Yield the value of each statement that is no assignment."""
    cursor = lm.Cursor(LEXER.tokenize(text))
    variables = {}
    while token := cursor.peek():
        if token.type == "NAME" and cursor.peek(1) == ("EQUALS", "="):
            cursor.expect("NAME")
            cursor.expect("EQUALS")
            variables[token.value] = expression(cursor, variables)
        elif token.type != "END":
            yield expression(cursor, variables)
        if cursor.peek():
            cursor.expect("END")


def expression(cursor, variables, operators=tuple(TIGHTER)):
    value = operand(cursor, variables)
    while token := cursor.accept(*operators):
        right = expression(cursor, variables, TIGHTER[token.type])
        try:
            value = OPERATIONS[token.value](value, right)
        except (ArithmeticError, ValueError) as error:
            raise token.error(str(error)) from None
    return value


def operand(cursor, variables):
    token = cursor.expect("NUMBER", "NAME", "OPEN", "SUM")
    if token.type == "SUM":
        return OPERATIONS[token.value](0, expression(cursor, variables, ("POWER",)))
    if token.type == "OPEN":
        value = expression(cursor, variables)
        cursor.expect("CLOSE")
        return value
    if token.type == "NAME" and token.value not in variables:
        raise token.error(f"{token.value} has no value; assign one first")
    return variables[token.value] if token.type == "NAME" else token.value


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") if sys.argv[1:] else sys.stdin as file:
        try:
            for result in run(file):
                print(f"{result:.15g}")
        except lm.LexError as error:
            sys.exit(str(error))
