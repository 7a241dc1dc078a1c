"""A lexer's arguments as plain data, and back. Nothing in the data is ever run."""

from collections.abc import Callable, Mapping
from typing import Any

from lexmill.lexer.grammar import MAIN, label
from lexmill.lexer.rule import as_data, from_data
from lexmill.scanner import RuleError

VERSION = 1
# Each option, with its types and an example.
OPTIONS: dict[str, tuple[Any, str]] = {
    "version": (int, str(VERSION)),
    "skip": (list | str, "['WS']"),
    "errors": (str, "'token'"),
    "match": (str, "'first'"),
    "indent": (str | None, "'NEWLINE'"),
    "brackets": (list, "[['LPAR', 'RPAR']]"),
    "rules": (list | dict, "[rules] and then NUM = '[0-9]+'"),
    "modes": (list | dict, "[modes.comment] and then its rules"),
}


def settings_from(arguments: dict[str, Any]) -> dict[str, Any]:
    """Rules and modes become lists of pairs: their order matters, and JSON's objects have none."""

    def pairs(mode: str, rules: Any) -> list[Any]:
        return [list(pair) for pair in _each_rule(as_data, mode, rules).items()]

    rules = pairs(MAIN, arguments["rules"])
    modes = [[mode, pairs(mode, rules)] for mode, rules in arguments["modes"].items()]
    return {"version": VERSION, **arguments, "rules": rules, "modes": modes}


def arguments_from(settings: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(settings, Mapping) or "rules" not in settings:
        raise RuleError("a lexer's settings are a dict with its rules, as `Lexer.settings` gives")
    arguments = dict(settings)
    if (version := arguments.pop("version", VERSION)) != VERSION:
        remedy = "upgrade lexmill" if isinstance(version, int) else f"write version = {VERSION}"
        raise RuleError(f"the rules are of version {version!r}, not {VERSION}; {remedy}")
    for option, value in arguments.items():
        if option not in OPTIONS:
            raise RuleError(f"{option!r} is none of {', '.join(OPTIONS)}; remove it")
        kind, example = OPTIONS[option]
        if not isinstance(value, kind):
            raise RuleError(f"{option} cannot be {value!r}; write it as in {example}")
    modes = _as_dict(arguments.get("modes", {}), "modes")
    arguments["rules"] = _each_rule(from_data, MAIN, arguments["rules"])
    arguments["modes"] = {mode: _each_rule(from_data, mode, rules) for mode, rules in modes.items()}
    return arguments


def _each_rule(change: Callable[[Any, str], Any], mode: str, rules: Any) -> dict[str, Any]:
    named = _as_dict(rules, "rules" if mode == MAIN else f"mode {mode}")
    return {name: change(rule, label(mode, name)) for name, rule in named.items()}


def _as_dict(pairs: Any, what: str) -> dict[str, Any]:
    is_list = isinstance(pairs, list | tuple) and all(map(_is_pair, pairs))
    if is_list or isinstance(pairs, Mapping):
        return dict(pairs)
    example = OPTIONS["rules" if what == "rules" else "modes"][1]
    raise RuleError(f"{what} is no table of names; write it as in {example}")


def _is_pair(item: object) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str)
