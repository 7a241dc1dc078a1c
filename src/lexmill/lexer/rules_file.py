"""Reads a lexer's settings from TOML, and names the slips that TOML invites."""

import os
import tomllib
from pathlib import Path
from typing import Any

from lexmill.core.errors import InputError
from lexmill.lexer.grammar import MAIN, label
from lexmill.lexer.settings import OPTIONS, VERSION

_QUOTES = r"write patterns in single quotes, as in NUM = '\d+'"
_PASTED = {"```": "a Markdown fence", "\xa0": "a no-break space", "‘": "curly quotes"}
_CHOICES = {"errors": ("raise", "token"), "match": ("longest", "first"), "version": (VERSION,)}


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        document = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not UTF-8; save the file as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = f"give each name once, and {_QUOTES}"
        if pasted := [name for sign, name in _PASTED.items() if sign in text]:
            remedy = f"the file has {pasted[0]}, which TOML does not take; else {remedy}"
        raise InputError(f"not valid TOML: {error}; {remedy}") from None

    settings: dict[str, Any] = {}
    for key, value in document.items():
        option = key.lower()
        if option not in OPTIONS:
            raise InputError(
                f"{key!r} is none of {', '.join(OPTIONS)}; put rules below a line that says "
                "[rules], and a mode's below [modes.NAME]"
            )
        if option in settings:
            raise InputError(f"{option} is given twice; keep one")
        settings[option] = str(value).lower() if option in ("errors", "match") else value
    if not settings.get("rules"):
        raise InputError("there are no rules; put them below a line that says [rules]")

    modes = settings.get("modes")
    tables = [(MAIN, settings["rules"]), *(modes.items() if isinstance(modes, dict) else ())]
    tables = [(mode, rules) for mode, rules in tables if isinstance(rules, dict)]
    names = {name for _, rules in tables for name in rules}
    for mode, rules in tables:
        for name, rule in rules.items():
            if _is_option(name, rule, names):
                raise InputError(f"the option {name} stands among the rules; move it above [rules]")
            pattern = rule.get("pattern") if isinstance(rule, dict) else rule
            if isinstance(pattern, str) and "\b" in pattern:
                raise InputError(
                    rf"{label(mode, name)} has \b in double quotes, which is a backspace; {_QUOTES}"
                )
    return settings


def _is_option(name: str, value: Any, rule_names: set[str]) -> bool:
    """TOML puts every line after a table's header in that table, an option typed last included."""
    option = name.lower()
    items = value if isinstance(value, list) else [value]
    if option == "brackets":
        return any(isinstance(item, list) for item in items)
    if option in ("skip", "indent"):
        # SKIP = 'SKIP' is a keyword's rule.
        return all(isinstance(item, str) and item in rule_names and item != name for item in items)
    return (value.lower() if isinstance(value, str) else value) in _CHOICES.get(option, ())
