"""Lexers: named rules in, tokens with their places out."""

from lexmill.lexer._tokens import Token
from lexmill.lexer.cursor import Cursor
from lexmill.lexer.errors import LexError
from lexmill.lexer.lexer import Lexer
from lexmill.lexer.rule import Rule

__all__ = ["Cursor", "LexError", "Lexer", "Rule", "Token"]
