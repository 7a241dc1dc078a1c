"""Reads a lexer's settings from TOML."""

import os
import tomllib
from pathlib import Path
from typing import Any

VERSION = 1
OPTIONS = {"version": int, "skip": list | str, "errors": str, "match": str, "rules": dict}
_QUOTES = r"write patterns in single quotes, as in NUM = '\d+'"


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The arguments for `Lexer`."""
    try:
        document = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not UTF-8; save the file as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"not valid TOML: {error}; give each name once, and {_QUOTES}") from None

    settings: dict[str, Any] = {}
    for key, value in document.items():
        option = key.lower()
        if option not in OPTIONS:
            raise ValueError(
                f"{key!r} is none of {', '.join(OPTIONS)}; put rules below a line that says [rules]"
            )
        if option in settings:
            raise ValueError(f"{option} is given twice; keep one")
        if not isinstance(value, OPTIONS[option]):
            raise ValueError(f"{key} cannot be {value!r}; see the example in docs/lexing.md")
        settings[option] = str(value).lower() if option in ("errors", "match") else value
    if (version := settings.pop("version", VERSION)) != VERSION:
        raise ValueError(f"the file is of version {version}, not {VERSION}; upgrade lexmill")
    if not settings.get("rules"):
        raise ValueError("there are no rules; put them below a line that says [rules]")
    if isinstance(skip := settings.get("skip"), list) and not all(isinstance(n, str) for n in skip):
        raise ValueError(f"skip cannot be {skip!r}; list the rules' names, as in ['WS']")
    for name, pattern in settings["rules"].items():
        _check_rule(name, pattern)
    return settings


def _check_rule(name: str, pattern: object) -> None:
    # TOML puts every line after a table's header in that table.
    choices = {"errors": ("raise", "token"), "match": ("longest", "first")}
    if name in OPTIONS and (name == "skip" or pattern in choices.get(name, (VERSION,))):
        raise ValueError(f"the option {name} stands among the rules; move it above [rules]")
    if isinstance(pattern, str) and "\b" in pattern:
        raise ValueError(rf"rule {name} has \b in double quotes, which is a backspace; {_QUOTES}")
