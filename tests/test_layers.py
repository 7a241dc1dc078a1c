"""Imports run one way, whether at the top of a file, inside a function or in a `.pxd`."""

import ast
import importlib
import re
from pathlib import Path

import lexmill

ROOT = Path(lexmill.__file__).parent
# A package may import from earlier layers, and not from its own.
LAYERS = [
    {"display", "files", "links", "threads"},
    {"download", "scanner"},
    {"lexer", "splitters", "vocabulary"},
    {"chunks"},
    {"subword"},
    {"resolve"},
    {"vectors"},
    {"corpus"},
    {"inspection", "listing"},
    {"__init__"},
    {"cli"},
    {"__main__"},
]
LAYER = {name: number for number, layer in enumerate(LAYERS) for name in layer}


def imports(path):
    """Each of our modules that a file imports, with the names that it takes."""
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".pxd":
        yield from ((module, []) for module in re.findall(r"\b(lexmill[\w.]*) cimport", source))
        return
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found = [(alias.name, []) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            found = [(node.module.removeprefix("cython.cimports."), [a.name for a in node.names])]
        else:
            continue
        yield from (pair for pair in found if pair[0].split(".")[0] == "lexmill")


def crossings():
    """The imports that leave their package, as (file, its package, the other, module, names)."""
    for path in [*ROOT.rglob("*.py"), *ROOT.rglob("*.pxd")]:
        own = Path(path.relative_to(ROOT).parts[0]).stem
        for module, names in imports(path):
            if (other := [*module.split("."), "__init__"][1]) != own:
                yield path, own, other, module, names


def test_no_import_runs_upward():
    upward = [
        f"{path}: {module}"
        for path, own, other, module, _ in crossings()
        if LAYER[other] >= LAYER[own]
    ]
    assert upward == []


def test_commands_take_only_the_names_that_packages_export():
    hidden = []
    for path, own, _, module, names in crossings():
        if own == "cli":
            front = importlib.import_module(module)
            exported = getattr(front, "__all__", ())
            hidden += [f"{path}: {module}.{n}" for n in names if n not in exported]
    assert hidden == []
