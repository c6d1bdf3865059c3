"""The rules of the layout. .importlinter has those about imports."""

import ast
import subprocess
import sys
from functools import cache

import pytest
from helpers import ROOT

from padcheck.backends.registry import backend_names
from padcheck.core.cause import Cause
from padcheck.ops.registry import OPS

PACKAGE = ROOT / "padcheck"


@cache
def nodes_of(path):
    """Only the kinds that the rules look at, with where each is."""
    name, kinds = path.relative_to(PACKAGE), (ast.Call, ast.Compare, ast.FunctionDef)
    nodes = ast.walk(ast.parse(path.read_text("utf-8")))
    return [(f"{name}:{node.lineno}", node) for node in nodes if isinstance(node, kinds)]


def nodes_in(*folders):
    for path in sorted(path for folder in folders for path in (PACKAGE / folder).rglob("*.py")):
        yield from nodes_of(path)


def called(node):
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


@pytest.fixture(scope="module")
def everywhere():
    yield list(nodes_in("."))
    nodes_of.cache_clear()


def test_imports_point_one_way():
    """In its own process, since the linter closes every logging handler, and pytest's streams too."""
    source = (
        "from importlinter.cli import lint_imports as lint; raise SystemExit(lint(no_cache=True))"
    )
    done = subprocess.run(
        [sys.executable, "-c", source], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_code_tests_the_type_of_a_case_or_a_backend(everywhere):
    asking = [
        place
        for place, node in everywhere
        if called(node) == "isinstance" and ast.unparse(node.args[0]).rpartition(".")[2] in ("case", "backend")
    ]  # fmt: skip
    assert asking == []


def test_no_code_compares_a_name_with_an_ops_or_a_backends(everywhere):
    # A key is called pad too. A reader of models or of calls makes cases, so it names their ops.
    names = {*OPS, *backend_names()} - {"pad"}
    asking = [
        place
        for place, node in everywhere
        if isinstance(node, ast.Compare) and "model" not in place and "calls/" not in place
        for part in ast.walk(node)
        if isinstance(part, ast.Constant) and part.value in names
    ]
    assert asking == []


def test_only_presenters_and_the_command_line_print():
    folders = ["core", "ops", "backends", "formats", "engine", "drivers"]
    assert [place for place, node in nodes_in(*folders) if called(node) == "print"] == []


def test_every_cause_is_listed_by_an_op():
    listed = {cause.rule.__name__ for op in OPS.values() for cause in op.causes}
    defined = {
        node.name
        for _, node in nodes_in("ops")
        if isinstance(node, ast.FunctionDef) and "cause" in map(called, node.decorator_list)
    }
    assert listed == defined
    assert all(isinstance(cause, Cause) for op in OPS.values() for cause in op.causes)
