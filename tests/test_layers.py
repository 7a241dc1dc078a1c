"""Imports run one way: at the top of a file, in a function, for a type's sake, or in a `.pxd`."""

import ast
import graphlib
import importlib
import re
from pathlib import Path

import pytest

import lexmill

ROOT = Path(lexmill.__file__).parent
# In each folder, a part may import from earlier rows, and not from the others in its own.
LAYERS = {
    "lexmill": [
        "core",
        "display",
        "scanner corpus",
        "wordtable lexer splitters jobs",
        "vocabulary chunks",
        "subword",
        "resolve",
        "vectors shards inspection integrations",
        "__init__",
        "cli",
        "__main__",
    ],
    "lexmill.scanner": [
        "structs errors spans",
        "protocols",
        "compile",
        "run",
        "scanner",
        "__init__",
    ],
}
# A public method that hands out an adapter, which it imports only when it is called.
EXCEPTIONS = {("lexmill.lexer.lexer", "lexmill.integrations.lark")}


def name_of(path):
    """A kernel and its `.pxd` are one module."""
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)


FILES = [*ROOT.rglob("*.py"), *ROOT.rglob("*.pxd")]
MODULES = set(map(name_of, FILES))


def statements(path):
    """Each import of a file, as the module and the names that it takes."""
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".pxd":
        for module, names in re.findall(r"^from (\S+) cimport (.*)", source, re.MULTILINE):
            yield module, re.findall(r"\w+", names)
        return
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, []) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield node.module.removeprefix("cython.cimports."), [a.name for a in node.names]


def imported(module, name):
    choices = [f"{module}.{name}", f"{module}.{name}.__init__", module, f"{module}.__init__"]
    return next((choice for choice in choices if choice in MODULES), None)


@pytest.fixture(scope="module")
def imports():
    """Each pair of one of our modules and another that it imports."""
    pairs = {
        (name_of(path), imported(module, name))
        for path in FILES
        for module, names in statements(path)
        for name in names or ["*"]
    }
    return {(own, other) for own, other in pairs if other not in (None, own)}


def test_no_files_import_each_other_in_a_circle(imports):
    graph = graphlib.TopologicalSorter()
    for own, other in imports:
        graph.add(own, other)
    assert set(graph.static_order()) > {"lexmill.core._buffer", "lexmill.cli.train"}


@pytest.mark.parametrize("folder", LAYERS)
def test_no_import_runs_upward(imports, folder):
    rows = {part: number for number, row in enumerate(LAYERS[folder]) for part in row.split()}
    part_of = {
        module: module.removeprefix(f"{folder}.").split(".")[0]
        for module in MODULES
        if module.startswith(f"{folder}.")
    }
    assert set(part_of.values()) == rows.keys()
    upward = [
        f"{own} imports {other}"
        for own, other in sorted(imports - EXCEPTIONS)
        if own in part_of and other in part_of and part_of[own] != part_of[other]
        if rows[part_of[other]] >= rows[part_of[own]]
    ]
    assert upward == []


def test_commands_take_only_the_names_that_packages_export():
    hidden = [
        f"{path}: {module}.{name}"
        for path in (ROOT / "cli").glob("*.py")
        for module, names in statements(path)
        if module.startswith("lexmill.") and not module.startswith("lexmill.cli")
        for name in names
        if name not in getattr(importlib.import_module(module), "__all__", ())
    ]
    assert hidden == []
