"""Works out an exported program's sums on shapes. They are parsed, and never given to eval."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from padcheck.backends.model import OP_FAILURES, Shape
from padcheck.backends.torch.model.graph import Recorded, Symbolic

Number = int | float
LONGEST_EXPRESSION = 20_000
_LARGEST = 2**63
_LARGEST_EXPONENT = 64


def _power(base: Number, exponent: Number) -> Any:
    if abs(exponent) > _LARGEST_EXPONENT:
        raise OverflowError
    return base**exponent


_SPELLINGS: list[tuple[Callable[..., Any], str]] = [
    (lambda *terms: sum(terms), "Add add sym_sum"),
    (lambda *factors: math.prod(factors), "Mul Mult mul"),
    (operator.sub, "Sub sub"),
    (operator.neg, "USub neg"),
    (operator.floordiv, "FloorDiv CleanDiv floordiv"),
    (operator.truediv, "Div IntTrueDiv FloatTrueDiv Rational truediv"),
    (operator.mod, "Mod PythonMod mod"),
    (_power, "Pow PowByNatural FloatPow pow"),
    (math.sqrt, "OpaqueUnaryFn_sqrt _sym_sqrt"),
    (max, "Max max sym_max"),
    (min, "Min min sym_min"),
    (math.floor, "floor FloorToInt"),
    (math.ceil, "ceil ceiling CeilToInt"),
    (math.trunc, "Integer TruncToInt trunc sym_int"),
    (round, "RoundToInt round"),
    (float, "ToFloat sym_float"),
    (abs, "Abs abs"),
    (operator.eq, "Eq eq"),
    (operator.ne, "NotEq ne"),
    (operator.lt, "Lt lt"),
    (operator.le, "LtE le"),
    (operator.gt, "Gt gt"),
    (operator.ge, "GtE ge"),
    (lambda *tests: all(tests), "And and_"),
    (lambda *tests: any(tests), "Or or_"),
    (operator.not_, "Not sym_not"),
]
"""As SymPy, Python's syntax tree and a graph's nodes name each."""
_FUNCTIONS = {name: function for function, names in _SPELLINGS for name in names.split()}


def computed(function: str, operands: Sequence[object]) -> Number | None:
    """None unless the function and its operands are known, and the result is of a fair size."""
    if not all(isinstance(each, Number) for each in operands):
        return None
    try:
        result = _FUNCTIONS[function.rpartition(".")[2]](*operands)
        return result if isinstance(result, Number) and abs(result) <= _LARGEST else None
    except OP_FAILURES:
        return None


def value_of(expression: str, known: Mapping[str, int]) -> Number | None:
    """`known` has SymPy's symbols by name, and a guard's lengths by their text."""
    try:
        return _value(_parsed(expression), known)
    except (RecursionError, *OP_FAILURES):
        return None


def shape_of(recorded: Recorded, known: Mapping[str, int]) -> Shape | None:
    lengths = [
        value_of(each.expression, known) if isinstance(each, Symbolic) else each
        for each in recorded.lengths
    ]
    whole = tuple(length for length in lengths if isinstance(length, int) and length >= 0)
    return whole if len(whole) == len(lengths) else None


def solved(axis: Symbolic, length: int) -> dict[str, int]:
    """The symbol that gives a dynamic axis this length, if any does. It may be 16 × s0 + 1."""
    tree = _parsed(axis.expression)
    names = {name for node in ast.walk(tree) if (name := _symbol(node))}
    if len(names) != 1:
        return {}
    (name,) = names
    start, after_one = (value_of(axis.expression, {name: value}) for value in (0, 1))
    if start is None or after_one is None or start == after_one:
        return {}
    solution = {name: int((length - start) // (after_one - start))}
    return solution if value_of(axis.expression, solution) == length else {}


@lru_cache(maxsize=4096)
def _parsed(expression: str) -> ast.expr:
    try:
        if len(expression) <= LONGEST_EXPRESSION:
            return ast.parse(expression, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return ast.Constant(None)


def _symbol(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name("Symbol"), [ast.Constant(str(name))]) | ast.Name(name) if (
            name not in _FUNCTIONS and name != "Symbol"
        ):
            return name
    return None


def _value(node: ast.expr, known: Mapping[str, int]) -> Number | None:
    if name := _symbol(node):
        return known.get(name)
    match node:
        case ast.Constant(int(number) | float(number)):
            return number if abs(number) <= _LARGEST else None
        case ast.Call(ast.Name("Float"), [ast.Constant(str(digits))]):
            return float(digits)
        case ast.Subscript():
            return known.get(ast.unparse(node))
        case ast.Call(ast.Name(function) | ast.Attribute(attr=function), operands):
            pass
        case ast.BinOp(left, symbol, right):
            function, operands = type(symbol).__name__, [left, right]
        case ast.Compare(left, [comparison], [right]):
            function, operands = type(comparison).__name__, [left, right]
        case ast.UnaryOp(sign, operand):
            function, operands = type(sign).__name__, [operand]
        case ast.BoolOp(joint, operands):
            function = type(joint).__name__
        case _:
            return None
    return computed(function, [_value(operand, known) for operand in operands])
