"""Numbers that a port works out from its input's shape, so that it suits any size.

A formula is an expression in Python's syntax, after any definitions that it needs, between two
marks. An adapter prints it as it would a number, and its framework's words are put in afterwards.
It may use `FUNCTIONS`, arithmetic, < and ==, and the lengths N, C, D, H and W of the port's input.
A length is never negative where it is divided, since some frameworks round such a quotient up.
"""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NewType, Self

import numpy as np

Formula = NewType("Formula", str)
MARKED = re.compile("«(.*?)»")
LENGTHS = tuple("NCDHW")
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "arange": np.arange,
    "column": lambda count: np.arange(count)[:, None],
    "floor": lambda values: np.floor(values).astype(int),
    "row_sums": lambda values: values.sum(1, keepdims=True),
    **{name: getattr(np, name) for name in ("minimum", "maximum", "clip", "where")},
    **{name: getattr(np, name) for name in ("abs", "sin", "cos", "exp")},
}
_FOLDED = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}
_SIGNS: dict[type[ast.operator], int] = {ast.Add: 1, ast.Sub: -1}
_NEUTRAL = {ast.Add: 0, ast.Sub: 0, ast.Mult: 1, ast.Div: 1, ast.FloorDiv: 1}


def formula(expression: str, **definitions: str) -> Formula:
    """Other formulas may be written into the texts."""
    lines: dict[str, str] = {}

    def unmarked(found: re.Match[str]) -> str:
        earlier, inner = parts(found[0])
        lines.update(earlier)
        return f"({inner})"

    for name, text in definitions.items():
        lines[name] = _simplified(MARKED.sub(unmarked, text))
    last = _simplified(MARKED.sub(unmarked, expression))
    return Formula(f"«{';'.join([*map(':'.join, lines.items()), last])}»")


def defined(name: str, expression: str) -> Formula:
    """A formula that gets a line of its own."""
    return formula(name, **{name: expression})


def parts(marked: str) -> tuple[dict[str, str], str]:
    """The definitions, in order, and the expression."""
    *lines, expression = marked[1:-1].split(";")
    return dict(line.split(":") for line in lines), expression


def evaluated(marked: str, lengths: Mapping[str, int]) -> Any:
    """Only padcheck's own recipes write formulas."""
    lines, expression = parts(marked)
    names = {"__builtins__": {}, **FUNCTIONS, **lengths}
    for name, text in lines.items():
        names[name] = eval(text, names)
    return eval(expression, names)


class Worked(int):
    """A number at the case's own size, which is printed as its formula."""

    text: Formula

    @classmethod
    def of(cls, value: int, expression: str) -> Self:
        number = cls(value)
        number.text = formula(expression)
        return number

    def __repr__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        """It may be 0 at this size, and not at another."""
        return True

    def __hash__(self) -> int:
        """So that no cache hands it to a case that has the plain number."""
        return hash(self.text)


def _number(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError:
        return None


def _merged(inner: ast.expr, kind: type[ast.operator], number: float) -> ast.BinOp | None:
    """Two numbers that are added to a term in turn, as one."""
    if not isinstance(inner, ast.BinOp) or (earlier := _number(inner.right)) is None:
        return None
    if kind not in _SIGNS or type(inner.op) not in _SIGNS:
        return None
    total = _SIGNS[type(inner.op)] * earlier + _SIGNS[kind] * number
    return ast.BinOp(inner.left, ast.Add(), ast.Constant(total))


class _Simplifier(ast.NodeTransformer):
    """Recipes put a case's numbers into general formulas, which leaves such things as `* 1`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        left, right, kind = _number(node.left), _number(node.right), type(node.op)
        if None not in (left, right) and kind in _FOLDED:
            return ast.Constant(_FOLDED[kind](left, right))
        if kind in _NEUTRAL and right == _NEUTRAL[kind]:
            return node.left
        if kind in (ast.Add, ast.Mult) and left == _NEUTRAL[kind]:
            return node.right
        if right is not None and (merged := _merged(node.left, kind, right)):
            return self.visit_BinOp(merged)
        if kind in (ast.Add, ast.Sub) and right is not None and right < 0:
            opposite = ast.Sub() if kind is ast.Add else ast.Add()
            return ast.BinOp(node.left, opposite, ast.Constant(-right))
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        numbers = [_number(each) for each in node.args]
        if ast.unparse(node.func) in ("minimum", "maximum") and None not in numbers:
            return ast.Constant(FUNCTIONS[ast.unparse(node.func)](*numbers).item())
        return node


@lru_cache(maxsize=1024)
def _simplified(text: str) -> str:
    return ast.unparse(_Simplifier().visit(ast.parse(text, mode="eval"))).replace(" ", "")
