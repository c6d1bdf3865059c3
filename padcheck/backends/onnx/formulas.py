"""Writes a port's formulas as ONNX nodes, which read the input's shape when the model runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from padcheck.backends.call import require_covered
from padcheck.backends.formulas import Term, Writer
from padcheck.backends.onnx.graph import Graph, floats, integers, names_in, node, renamed
from padcheck.core.layer import Array
from padcheck.ops.basic.formulas import MARKED, Worked, parts

_OPS = {
    "+": "Add",
    "-": "Sub",
    "*": "Mul",
    "/": "Div",
    "//": "Div",
    "%": "Mod",
    "<": "Less",
    "==": "Equal",
    "where": "Where",
    "minimum": "Min",
    "maximum": "Max",
    "clip": "Clip",
    "abs": "Abs",
    "sin": "Sin",
    "cos": "Cos",
    "exp": "Exp",
}
_FLOAT, _INT64 = 1, 7
AXES_AS_INPUT = {"ReduceSum": 13, "Unsqueeze": 13, "ReduceMax": 18}
"""The opset from which each takes its axes as an input."""


def along(
    op: str, source: str, result: str, axes: list[int], opset: int, **more: object
) -> tuple[str, dict[str, Array]]:
    """A node that takes axes, and the constant that it needs for them, if any."""
    if opset < AXES_AS_INPUT[op]:
        return node(op, source, result, axes=axes, **more), {}
    name = f"axes_{'_'.join(map(str, axes))}"
    return node(op, f"{source},{name}", result, **more), {name: integers(axes)}


class _NodesWriter(Writer):
    def __init__(self, layout: str, opset: int, length_shape: tuple[int, ...]) -> None:
        """Range takes scalars, and Concat takes lists, so a length has either shape."""
        super().__init__()
        self.layout, self.opset, self.length_shape = layout, opset, length_shape
        self.nodes: list[str] = []
        self.constants: dict[str, Array] = {}
        self.better_names: dict[str, str] = {}
        self._made: dict[str, str] = {}
        self._stems: Counter[str] = Counter()

    def made(self, op: str, *inputs: str, **attributes: object) -> str:
        """The name of the node's result. A node that is there already isn't added again."""
        key = node(op, ",".join(inputs), **attributes)
        if key not in self._made:
            self._made[key] = self._unused(op)
            self.nodes.append(node(op, ",".join(inputs), self._made[key], **attributes))
        return self._made[key]

    def _unused(self, op: str) -> str:
        self._stems[op] += 1
        return f"{op.lower()}_{self._stems[op]}"

    def _along(self, op: str, source: str) -> str:
        result = self._unused(op)
        line, constants = along(op, source, result, [1], self.opset)
        self.nodes.append(line)
        self.constants |= constants
        return result

    def constant(self, array: Array) -> str:
        kind = "list" if array.ndim else "real" if array.dtype.kind == "f" else "int"
        name = "_".join([kind, *map(str, array.flat)]).removesuffix(".0")
        name = name.replace("-", "minus_").replace(".", "_").replace("+", "")
        self.constants[name] = array
        return name

    def name_of(self, term: Term) -> str:
        if term.number is None:
            return term.text
        return self.constant(
            floats(term.number) if term.is_real else np.array(term.number, np.int64)
        )

    def length(self, axis: str) -> Term:
        index = self.constant(np.full(self.length_shape, self.layout.index(axis), np.int64))
        return Term(
            self.define(f"in_{axis.lower()}", Term(self.made("Gather", self.shape(), index)))
        )

    def shape(self) -> str:
        return self.define("x_shape", Term(self.made("Shape", "x")))

    def define(self, name: str, term: Term) -> str:
        self.better_names.setdefault(self.name_of(term), name)
        return self.name_of(term)

    def cast(self, term: Term) -> Term:
        return term._replace(text=self.made("Cast", term.text, to=_FLOAT))

    def spell(self, function: str, given: Sequence[Term], result: Term) -> Term:
        names = [self.name_of(term) for term in given]
        if function in ("arange", "column"):
            zero, one = (self.name_of(Term("", number=n)) for n in (0, 1))
            name = self.made("Range", *[zero, *names][-2:], one)
            name = self._along("Unsqueeze", name) if function == "column" else name
        elif function == "floor":
            name = self.made("Cast", self.made("Floor", *names), to=_INT64)
        elif function == "row_sums":
            name = self._along("ReduceSum", *names)
        else:
            compares = function in ("minimum", "maximum", "clip") and not result.is_real
            require_covered(self.opset > 11 or not compares, "Clip takes integers from opset 12")
            name = self.made(_OPS[function], *names)
        return result._replace(text=name)

    def listed(self, numbers: Sequence[int]) -> str:
        """A list of which some entries are formulas."""
        texts = [parts(repr(n))[1] if isinstance(n, Worked) else "?" for n in numbers]
        if texts == list(self.layout):
            return self.shape()
        pieces = []
        for is_worked, run in groupby(numbers, lambda n: isinstance(n, Worked)):
            if is_worked:
                pieces += [self.written(repr(n)).text for n in run]
            else:
                pieces.append(self.constant(integers(list(run))))
        return self.made("Concat", *pieces, axis=0) if len(pieces) > 1 else pieces[0]


def with_formulas_as_nodes(graph: Graph, layout: str, opset: int) -> Graph:
    """A constant of Python objects is a formula, or a list that has some. `layout` is x's."""
    require_covered(not MARKED.search(graph.code), "an attribute can't follow the input's size")
    open_ones = {name: each for name, each in graph.constants.items() if each.dtype == object}
    if not open_ones:
        return graph
    has_arrays = any(each.ndim == 0 for each in open_ones.values())
    has_lists = any(each.ndim for each in open_ones.values())
    require_covered(not (has_arrays and has_lists), "padcheck writes no graph that needs both")
    writer = _NodesWriter(layout, opset, () if has_arrays else (1,))
    results = {}
    for name, each in open_ones.items():
        text = writer.listed(each.tolist()) if has_lists else writer.written(each.item()).text
        results[name] = writer.define(name, Term(text))
    code = "\n".join([*writer.nodes, graph.code])
    names = {name: results.get(name, name) for name in names_in(code)}
    names = {old: writer.better_names.get(new, new) for old, new in names.items()}
    constants = {name: each for name, each in graph.constants.items() if name not in open_ones}
    constants |= {names[name]: each for name, each in writer.constants.items() if name in names}
    return replace(graph, code=renamed(code, names), constants=constants)
