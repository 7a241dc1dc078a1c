"""Rules to an automaton; text to spans. docs/architecture.md follows a rule through it."""

from lexmill.scanner.compile.rules import Pattern, source_of
from lexmill.scanner.errors import RuleError
from lexmill.scanner.scanner import Scanner
from lexmill.scanner.spans import Spans

__all__ = ["Pattern", "RuleError", "Scanner", "Spans", "source_of"]
