"""Reads the window layers that a walk meets, and keeps what is needed to run each as it stands."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import onnx

from padcheck.backends.model import CannotRun, Layers, Value, unpooling
from padcheck.backends.model_pads import IntegerPads
from padcheck.backends.names import Names
from padcheck.backends.onnx.calls.integers import INTEGER_OPS
from padcheck.backends.onnx.model.graphs import domain_of
from padcheck.backends.onnx.model.misfits import has_agreed_size
from padcheck.backends.onnx.model.neighbours import Found, Neighbours, changes_nothing, grid_in
from padcheck.backends.onnx.model.nodes import READERS, Node, unpool_window
from padcheck.backends.onnx.model.own import Header, OwnNode
from padcheck.backends.onnx.model.scales import note_scales
from padcheck.backends.onnx.model.values import Attributes, Inputs, text
from padcheck.backends.onnx.model.variants import VARIANTS, Variant
from padcheck.core.case import Keys
from padcheck.core.layout import shape_in_layout


def is_window(domain: str, op: str) -> bool:
    return (domain, op) in VARIANTS or (not domain and (op in READERS or op == "MaxUnpool"))


def pads_sizes(op: str, inputs: Inputs) -> bool:
    """Converters pad lists of lengths too. That is a sum on shapes, and no layer."""
    x = inputs[0] if op == "Pad" and inputs else None
    is_of_integers = x and x.element in (onnx.TensorProto.INT32, onnx.TensorProto.INT64)
    return bool(x and is_of_integers and x.flow is None)


def dequantised(output: Value, attributes: Attributes, inputs: Inputs) -> Value:
    """The result of a DequantizeLinear, with what a convolution must know of its weights."""
    codes, axis = inputs[0] or Value(), attributes.get("axis", 1)
    is_by_channel = _has_several(inputs[1]) and axis in (0, 1) and "block_size" not in attributes
    return output._replace(stored_as=codes.element, scaled_along=axis if is_by_channel else None)


def _has_several(scales: Value | None) -> bool:
    return scales is not None and prod(scales.shape or ()) > 1


class Windows:
    def __init__(self, layers: Layers, header: Header) -> None:
        self.layers, self.header = layers, header
        self.neighbours = Neighbours(layers, header.inputs)
        self.integer_pads = IntegerPads(layers)
        self.have_agreed_sizes = True
        """Whether every runtime gives the layers so far the sizes that the reference does."""

    def read(
        self, proto: onnx.NodeProto, name: str, attributes: Attributes, inputs: Inputs, opset: int
    ) -> list[Value]:
        op = text(proto.op_type)
        variant = VARIANTS.get((domain_of(proto), op), Variant(op, tuple(range(len(inputs)))))
        operands = [inputs[place] for place in variant.operands if place < len(inputs)]
        x = operands[0] or Value()
        shapes = [x.known_shape, *[value.shape if value else None for value in operands[1:]]]
        constants = {place: value.cells for place, value in enumerate(operands) if value}
        external = [place for place, value in enumerate(operands) if value and value.is_external]
        node = Node(variant.in_floats, attributes, shapes, constants, opset, external=external)
        if node.op_type != "Pad" and min(attributes.get("pads") or [0]) < 0:
            raise CannotRun("its pads are negative, which ONNX forbids and ONNX Runtime refuses")
        keys = _keys_of(node, operands)
        own = OwnNode(op if op in INTEGER_OPS else node.op_type, node, opset)
        found = Found(own if self.header.names_opset else own._replace(opset=None), x)
        names = Names(name, text(proto.input[0]), y=text(proto.output[0]))
        if "out_channels" in keys:
            weights = operands[1] or Value()
            if op == "QLinearConv" and _has_several(inputs[4]):
                weights = weights._replace(scaled_along=0)
            found = found._replace(weights=weights)
            w, *b = [text(proto.input[at]) for at in variant.operands[1:] if at < len(inputs)]
            names = names._replace(w=w, b="".join(b))
        element = onnx.TensorProto.INT32 if op == "ConvInteger" else x.element
        if variant.x_grid and variant.y_grid:
            grids = [grid_in(inputs, at, element) for at in (variant.x_grid, variant.y_grid)]
            found = found._replace(grids=grids)
        is_agreed = has_agreed_size(keys, attributes, node.shape[2:])
        output = Value(self.layers.add(name, keys, names=names), element=element)
        self.neighbours.found.append(found)
        self.have_agreed_sizes &= is_agreed
        if op != "MaxPool":
            return [output]
        pool = None if attributes.get("storage_order") else keys
        return [output, Value(output.shape, pool=pool, element=onnx.TensorProto.INT64)]

    def see(self, node: onnx.NodeProto, inputs: Inputs, outputs: Sequence[Value]) -> None:
        """Any node, once its outputs have their flows."""
        self.neighbours.uses.update(each.flow for each in inputs if each)
        if outputs and outputs[0].flow and changes_nothing(node.op_type, inputs, outputs[0]):
            self.neighbours.dropped.add(outputs[0].flow)
        note_scales(self.integer_pads, node.op_type, inputs, outputs)
        if node.op_type in ("QuantizeLinear", "DequantizeLinear") and outputs and outputs[0].flow:
            codes = outputs[0] if node.op_type == "QuantizeLinear" else inputs[0]
            if codes and (grid := grid_in(inputs, 1, codes.element)):
                self.neighbours.grids[outputs[0].flow] = grid
            else:
                self.layers.note(_OTHER_QUANTISATION)

    def finish(self, outputs: Sequence[Value]) -> None:
        self.neighbours.uses.update(each.flow for each in outputs)
        self.neighbours.settle()
        self.integer_pads.settle()


_OTHER_QUANTISATION = (
    "Layers whose data is quantised by channel, or to another type than int8 or uint8, run without "
    "their quantisation."
)


def _keys_of(node: Node, operands: Inputs) -> Keys:
    if node.op_type == "MaxUnpool":
        told = node.constant(2, "output_shape")
        size = None if told is None else tuple(told.tolist()[2:])
        return unpooling(operands[0] or Value(), operands[1] or Value(), unpool_window(node), size)
    if not node.attributes.get("channels_last"):
        return READERS[node.op_type](node)
    batch, *size_first, channels = node.shape
    keys = READERS[node.op_type](node._replace(shapes=[(batch, channels, *size_first)]))
    layout = f"N{keys['layout'][2:]}C"
    return keys | {"shape": list(shape_in_layout(keys["shape"], layout)), "layout": layout}
