"""Lexers: named rules in, tokens with their places out."""

from lexmill.lexer.errors import LexError
from lexmill.lexer.kernels.tokens import Token
from lexmill.lexer.lexer import Lexer

__all__ = ["LexError", "Lexer", "Token"]
