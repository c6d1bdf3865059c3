"""Where a walk's rules give no shape: what stands in for one, and what only a run could tell."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

import onnx

from padcheck.backends.model import SMALL_CELLS, Value
from padcheck.backends.onnx.model.graphs import names_read, nodes_behind
from padcheck.backends.onnx.model.probe import Wanted


class Gaps:
    def __init__(self, as_declared: bool, measured: Mapping[str, Value]) -> None:
        """`as_declared` says whether the file fixes the inputs at these sizes, so that the shapes
        which it declares for other tensors can stand in. `measured` are those from a run.
        """
        self._trusts_declared, self._measured = as_declared, measured
        self._has_borrowed = False
        self._shapes: set[str] = set()
        self._samples: set[str] = set()
        self._node = onnx.NodeProto()
        self._values: Mapping[str, Value] = {}
        self._misfits: list[tuple[onnx.NodeProto, str, str]] = []
        self.needed: set[str] = set()
        """What layers read, and too little is known of."""

    @property
    def wanted(self) -> Wanted:
        return Wanted(frozenset(self._shapes), frozenset(self._samples))

    def reach(self, node: onnx.NodeProto, values: Mapping[str, Value]) -> None:
        """A node of the main graph. What goes wrong inside it is put down to it."""
        self._node, self._values = node, values

    def filled(self, name: str, value: Value, declared: Value, in_main_graph: bool) -> Value:
        if in_main_graph and (measured := self._measured.get(name)):
            return self._with_measured(value, measured)
        if value.shape is not None:
            # Whatever wrote other shapes than these follows other rules.
            self._trusts_declared &= declared.shape in (None, value.shape)
            return value
        if self._trusts_declared and declared.shape is not None:
            self._has_borrowed = True
            return declared
        if in_main_graph:
            self._shapes.add(name)
            if not value.element and all(each.element for each in self._inputs().values()):
                self._samples.add(name)
        return value

    def _with_measured(self, value: Value, measured: Value) -> Value:
        self._has_borrowed = True
        # Cells that follow from stand-in data aren't the model's own.
        is_fixed = not any(each.flow for each in self._inputs().values())
        cells = measured.cells if is_fixed and value.cells is None else value.cells
        shape = measured.shape if value.shape is None else value.shape
        return value._replace(shape=shape, cells=cells, element=value.element or measured.element)

    def _inputs(self) -> dict[str, Value]:
        return {name: self._values[name] for name in names_read(self._node) if name in self._values}

    def need_inputs(self) -> None:
        for name, value in self._inputs().items():
            may_be_sizes = value.flow is None and prod(value.shape or ()) <= SMALL_CELLS
            if may_be_sizes and value.cells is None:
                self._samples.add(name)
            if name in self._shapes or name in self._samples:
                self.needed.add(name)

    def misfit(self, node: str, reason: str, is_sure: bool) -> None:
        """It counts only while every shape has come from a rule."""
        if is_sure and not self._has_borrowed:
            self._misfits.append((self._node, node, reason))

    def stops_that_count(self, graph: onnx.GraphProto) -> list[tuple[str, str]]:
        """A runtime may skip a node that no output depends on."""
        if not self._misfits:
            return []
        nodes = nodes_behind(graph, [each.name for each in graph.output])
        live = {name for node in nodes for name in node.output}
        return [(node, why) for outer, node, why in self._misfits if live & set(outer.output)]
