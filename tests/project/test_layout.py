"""The package's plan: who may import whom, and who may look inside a graph."""

import ast
from collections import Counter
from dataclasses import fields
from pathlib import Path

import pytest

import gnnbook
from gnnbook import Graph

PACKAGE = Path(gnnbook.__file__).parent
CORE = ["graph", "propagation", "attention", "layers", "models"]
ORDER = [
    "backend",
    *CORE,
    *["extensions", "training", "tasks", "datasets", "papers", "plot", "teaching"],
    *["tables.phrases", "tables.reading", "tables.output", "tables.learning", "cli"],
]
FILES = [
    path
    for path in sorted(PACKAGE.rglob("*.py"))
    if path.parent != PACKAGE or not path.name.startswith("__")
]
each_file = pytest.mark.parametrize(
    "path", FILES, ids=lambda path: path.relative_to(PACKAGE).as_posix()
)


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def rank(module):
    places = [
        n for n, p in enumerate(ORDER) if f"{module}.".startswith(f"gnnbook.{p}.")
    ]
    return places[0] if places else len(ORDER)


def nodes_in(path):
    return ast.walk(ast.parse(path.read_text("utf-8")))


def imported_by(path):
    for node in nodes_in(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_top_level_is_the_derivation():
    assert {path.stem for path in FILES if path.parent == PACKAGE} == set(CORE)


def test_no_two_files_share_a_name():
    names = Counter(path.name for path in FILES if path.name != "__init__.py")
    assert [name for name, count in names.items() if count > 1] == []


@each_file
def test_imports_point_one_way(path):
    own = name_of(path)
    for name in imported_by(path):
        if name.startswith("gnnbook."):
            assert rank(name) <= rank(own) < len(ORDER), name
        elif name.partition(".")[0] == "pandas":
            assert own.startswith("gnnbook.tables.")
        elif name == "gnnbook":  # for the version that stored files record
            assert rank(own) >= ORDER.index("papers")


@each_file
def test_only_the_core_looks_inside_a_graph(path):
    private = {name for name in vars(Graph) if name[0] == "_" and name[1] != "_"}
    used = [
        ast.unparse(node)
        for node in nodes_in(path)
        if isinstance(node, ast.Attribute)
        and node.attr in private
        and ast.unparse(node.value) != "self"
    ]
    assert used == [] or path.stem in CORE


def test_learning_reads_no_private_name_of_a_network():
    private = {field.name for field in fields(gnnbook.Network) if field.name[0] == "_"}
    learning = (PACKAGE / "tables" / "learning").glob("*.py")
    used = {getattr(node, "attr", None) for path in learning for node in nodes_in(path)}
    assert private and not private & used


def test_dir_lists_the_names_that_are_loaded_later():
    assert {*gnnbook.__all__, "plot"} <= set(dir(gnnbook))
