"""Joins the graphs of a program's steps into one, in which every name is given once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from padcheck.backends.notation import SECOND_INPUT
from padcheck.backends.onnx.formulas import with_formulas_as_nodes
from padcheck.backends.onnx.graph import Graph, integers, names_in, node, renamed
from padcheck.core.layer import Array, Tensors
from padcheck.core.program import Program, Step, every_step


class Joiner:
    def __init__(self, graphs: Mapping[Step, Graph]) -> None:
        self.graphs = graphs
        self.nodes: list[str] = []
        self.constants: dict[str, Array] = {}
        self._stems: Counter[str] = Counter()

    def add(self, step: Step, result: str = "") -> str:
        """Appends the step's nodes, and gives the name of its result."""
        graph = self.graphs[step]
        inputs = [
            self.add(source) if isinstance(source, Step) and not source.name else source.name
            for source in step.inputs
        ]
        names = dict(zip(("x", SECOND_INPUT), inputs, strict=False))
        for stem, array in graph.constants.items():
            names[stem] = self._constant(stem, array, shared=step.case.is_port_step)
        names["y"] = result or self._unused(_result_stem(graph))
        names |= {name: self._unused(name) for name in names_in(graph.code) if name not in names}
        self.nodes.append(renamed(graph.code, names))
        return names["y"]

    def _unused(self, stem: str) -> str:
        self._stems[stem] += 1
        return stem if self._stems[stem] == 1 else f"{stem}{self._stems[stem]}"

    def _constant(self, stem: str, array: Array, shared: bool) -> str:
        """Sharing keeps a printed port short. A chain's steps each keep their own."""
        if shared:
            for name, known in self.constants.items():
                if stem in (name, name.rstrip("0123456789")) and _are_equal(known, array):
                    return name
        name = self._unused(stem)
        self.constants[name] = array
        return name


def _are_equal(a: Array, b: Array) -> bool:
    """Two formulas can have the same value at one size."""
    return repr(a.tolist()) == repr(b.tolist()) if a.dtype == object else np.array_equal(a, b)


def _result_stem(graph: Graph) -> str:
    last_op = graph.code.splitlines()[-1].partition(" = ")[2].split()[0]
    return "ones" if last_op == "ConstantOfShape" else last_op.lower()


def _with_n_and_c(graph: Graph, opset: int) -> Graph:
    """Steps hand each other tensors with both. They go one at a time, as OpenCV needs."""
    if not graph.left_out:
        return graph
    more, attributes = (",first_axis", {}) if opset >= 13 else ("", {"axes": [0]})
    xs = ["x", *[f"squeezed_{n}" for n in range(graph.left_out)]]
    ys = [*[f"made_{n}" for n in range(graph.left_out)], "y"]
    names = {name: name for name in names_in(graph.code)} | {"x": xs[-1], "y": ys[0]}
    nodes = [
        *[node("Squeeze", old + more, new, **attributes) for old, new in pairwise(xs)],
        renamed(graph.code, names),
        *[node("Unsqueeze", old + more, new, **attributes) for old, new in pairwise(ys)],
    ]
    constants = graph.constants | ({"first_axis": integers([0])} if more else {})
    return replace(graph, code="\n".join(nodes), constants=constants)


def join_graphs(program: Program, graphs: Mapping[Step, Graph], data: Tensors, opset: int) -> Graph:
    joiner = Joiner({step: _with_n_and_c(graph, opset) for step, graph in graphs.items()})
    for step in program:
        joiner.add(step, "y" if step is program[-1] else step.name)
    form = graphs[program[-1]].form
    nodes = "\n".join(joiner.nodes)
    whole = Graph(nodes, {"x": form.place(data.x)}, form, constants=joiner.constants)
    if not (first := graphs[next(every_step(program))]).left_out:
        whole.dynamic = first.dynamic
    return with_formulas_as_nodes(whole, form.layout(program[0].case.rank), opset)
