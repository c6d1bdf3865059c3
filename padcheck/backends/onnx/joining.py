"""Joins the graphs of a program's steps into one, in which every name is given once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np

from padcheck.backends.notation import SECOND_INPUT
from padcheck.backends.onnx.graph import Graph, names_in, renamed
from padcheck.core.layer import Array, Tensors
from padcheck.core.program import Program, Step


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
                if name.rstrip("0123456789") == stem and np.array_equal(known, array):
                    return name
        name = self._unused(stem)
        self.constants[name] = array
        return name


def _result_stem(graph: Graph) -> str:
    last_op = graph.code.splitlines()[-1].partition(" = ")[2].split()[0]
    return "ones" if last_op == "ConstantOfShape" else last_op.lower()


def join_graphs(program: Program, graphs: Mapping[Step, Graph], data: Tensors) -> Graph:
    joiner = Joiner(graphs)
    for step in program:
        joiner.add(step, "y" if step is program[-1] else step.name)
    form = graphs[program[-1]].form
    return Graph(
        "\n".join(joiner.nodes), {"x": form.place(data.x)}, form, constants=joiner.constants
    )
