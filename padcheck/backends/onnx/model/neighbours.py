"""Gives each layer what runtimes fuse with it: the nodes that quantise it, and a pad before it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from onnx import TensorProto

from padcheck.backends.flow import Flow
from padcheck.backends.flow_graph import Readers, readers_in
from padcheck.backends.model import Layers, ModelInput, ModelLayer, Value, as_decimal
from padcheck.backends.onnx.calls.integers import INTEGER_OPS
from padcheck.backends.onnx.model.dynamic import dynamic_axes, open_lengths
from padcheck.backends.onnx.model.own import OwnNode
from padcheck.backends.onnx.model.values import Inputs
from padcheck.core.case import Keys
from padcheck.core.grid import Grid, IntegerType

_INTEGERS: dict[int, IntegerType] = {TensorProto.INT8: "int8", TensorProto.UINT8: "uint8"}
_LOW_TYPES: dict[int, str] = {TensorProto.FLOAT16: "float16", TensorProto.BFLOAT16: "bfloat16"}
_STAND_INS = {"int8": Grid("int8", 0.5, -28), "uint8": Grid("uint8", 0.5, 100)}
"""Where the file doesn't fix one. The zero point isn't 0, so that padding with that shows."""
_MOVES = ("Transpose", "Reshape", "Squeeze", "Unsqueeze", "Slice", "MaxPool")
"""ONNX Runtime carries a tensor's quantisation across these."""
_FOLDED = ("Relu", "Clip")
"""Quantising the result does their work."""
_NEUTRAL = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1}
_TAKE_A_PAD = ("conv", "conv_transpose", "max_pool", "avg_pool")
_COPY_CODES = ("MaxPool", "Resize", "Pad")


def grid_in(inputs: Inputs, place: int, element: int) -> Grid | None:
    """Of the scale at `place` and the zero point after it. None unless a case can have it."""
    scale, zero_point = [*inputs[place:], None, None][:2]
    if scale is None or element not in _INTEGERS or scale.shape not in ((), (1,)):
        return None
    name = _INTEGERS[element]
    if scale.cells is None or (zero_point and zero_point.cells is None):
        return _STAND_INS[name]
    zero = zero_point.cells.item() if zero_point and zero_point.cells is not None else 0
    size = as_decimal(scale.cells.item())
    return Grid(name, size, zero) if 1e-12 <= size <= 1e12 else None


def changes_nothing(op: str, inputs: Inputs, output: Value) -> bool:
    x, other = [*inputs, None, None][:2]
    if x is None or (x.shape, x.element) != (output.shape, output.element):
        return False
    if op in _NEUTRAL:
        return bool(other and other.cells is not None and (other.cells == _NEUTRAL[op]).all())
    return op in ("Dropout", "Cast", "CastLike", "Expand")


class Found(NamedTuple):
    """A layer that was read."""

    own: OwnNode
    x: Value
    weights: Value | None = None
    grids: Sequence[Grid | None] = (None, None)
    """Of its input and output, if the node has them itself."""


class Neighbours:
    def __init__(self, layers: Layers, inputs: Sequence[ModelInput]) -> None:
        self.layers, self._inputs = layers, inputs
        self.found: list[Found] = []
        """One for each of the layers that were read."""
        self.grids: dict[Flow, Grid] = {}
        """For the results of QuantizeLinear and DequantizeLinear."""
        self.uses: Counter[Flow | None] = Counter()
        """How many nodes read each tensor. Being an output of the model counts too."""
        self.dropped: set[Flow] = set()
        """The results of nodes that change nothing, which a runtime drops before it fuses."""
        self._readers: Readers = {}

    def settle(self) -> None:
        """Once the walk is over, since a layer's output is quantised by a later node."""
        self._readers = readers_in(self.layers.flows)
        flows = {id(flow.keys): flow for flow in self.layers.flows if flow.keys}
        lengths = open_lengths(self.layers.flows, self._inputs)
        pads: dict[Flow | None, ModelLayer] = {}
        for place, (layer, found) in enumerate(zip(self.layers.read, self.found, strict=True)):
            flow = flows.get(id(layer.keys))
            dynamic = dynamic_axes(lengths.get(found.x.flow, ""), layer.keys["layout"])
            settled = self._settled(layer, found, flow, dynamic)
            pad = pads.get(found.x.flow)
            if (
                pad
                and layer.keys["op"] in _TAKE_A_PAD
                and pad.keys["layout"] == layer.keys["layout"]
            ):
                settled = settled._replace(before=pad)
            if flow and self.uses[flow] == 1 and layer.keys.get("mode") == "constant":
                pads[flow] = settled
            self.layers.read[place] = settled

    def _settled(
        self, layer: ModelLayer, found: Found, flow: Flow | None, dynamic: list[int]
    ) -> ModelLayer:
        own, keys = found.own, layer.keys
        if reason := own.why_no_call(keys):
            self.layers.note(f"Some layers are respelled at today's opset, as {reason}.")
            return layer
        element, grids = found.x.element, found.grids
        if element in (TensorProto.FLOAT, *_LOW_TYPES):
            grids = self._around(own.name, found.x.flow, flow)
        x, y = grids
        more: dict[str, Any]
        if element in _INTEGERS and own.name in _COPY_CODES:
            keys, more = keys | {"dtype": _INTEGERS[element]}, {"integers": True}
        elif x and y and x.name == y.name:
            keys, more = keys | _quantised(x), _beyond_the_case(x, y, found.weights)
        elif element in _INTEGERS and own.name in INTEGER_OPS:
            x = _STAND_INS[_INTEGERS[element]]
            keys, more = keys | _quantised(x), _beyond_the_case(x, x, found.weights)
        else:
            keys, more = keys | self._unquantised(element), {}
        if dynamic:
            more["dynamic_axes"] = dynamic
        return layer._replace(keys=keys, call=own._replace(more=more).call)

    def _unquantised(self, element: int) -> Keys:
        if element in _LOW_TYPES:
            return {"dtype": _LOW_TYPES[element]}
        if element not in (TensorProto.FLOAT, TensorProto.UNDEFINED):
            known = element in TensorProto.DataType.values()
            name = TensorProto.DataType.Name(element).lower() if known else f"type {element}"
            self.layers.note(f"Layers in {name} run in float32, since no case has them so.")
        return {}

    def _around(self, op: str, source: Flow | None, flow: Flow | None) -> Sequence[Grid | None]:
        while source and (source.op in _MOVES or source in self.dropped):
            source = source.inputs[0]
        x = self.grids.get(source) if source and source.op == "DequantizeLinear" else None
        y = self._after(flow)
        return (x or y, y or x) if op in _MOVES else (x, y)

    def _after(self, flow: Flow | None) -> Grid | None:
        while flow and (readers := self._readers[flow]):
            if all(each.op == "QuantizeLinear" for each in readers):
                return self.grids.get(readers[0])
            passes = readers[0].op in (*_MOVES, *_FOLDED) or readers[0] in self.dropped
            flow = readers[0] if len(readers) == 1 and passes else None
        return None


def _quantised(grid: Grid) -> Keys:
    return {"dtype": grid.name, "quant": {"scale": grid.scale, "zero_point": grid.zero_point}}


def _beyond_the_case(x: Grid, y: Grid, weights: Value | None) -> dict[str, Any]:
    """A convolution's own scales suit its own weights, so only their type and axis are kept."""
    if weights:
        is_unsigned = (weights.stored_as or weights.element) == TensorProto.UINT8
        own = {"w_type": "uint8" if is_unsigned else None, "w_axis": weights.scaled_along}
        return {name: value for name, value in own.items() if value is not None}
    if x == y:
        return {}
    # It was calibrated on real images. On a case's data it would saturate, which hides faults.
    while y == x or 0 < y.highest < x.highest or 0 > y.lowest > x.lowest:
        y = y._replace(scale=2 * y.scale)
    return {"y_scale": y.scale, "y_zero_point": y.zero_point}
