"""A model that gives the shapes which no rule could, when a runtime runs it on stand-in data.

It holds only the nodes that those shapes depend on, and names no file outside itself.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from padcheck.backends.model import OP_FAILURES, SMALL_CELLS, Shape, Unreadable, Value
from padcheck.backends.onnx.graph import CONTRIB
from padcheck.backends.onnx.model.graphs import names_read, nodes_behind, nodes_within
from padcheck.core.layer import Array

MOST_STAND_IN_BYTES = 2**30
FEW_CELLS = 8
"""A tensor this small may hold sizes or scales, for which nothing can stand in."""
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml", CONTRIB, f"{CONTRIB}.nchwc")
_CARRY_CODE = ("EPContext", "Snpe", "PythonOp", "ATen")
_NO_TENSORS = ("Sequence", "Optional", "ZipMap")
_GIVE_TENSORS = ("ConcatFromSequence", "SequenceAt", "SequenceLength")
_WITHOUT_CHANCE = {
    "RandomNormal": {"scale": 1e-30},  # ONNX Runtime aborts on 0.
    "RandomUniform": {"low": 0.5, "high": 0.5},
}
"""Lengths that came by chance would give another audit each time."""
_DATA = "raw_data float_data int32_data string_data int64_data double_data uint64_data"


class Wanted(NamedTuple):
    """Tensors of the main graph."""

    shapes: frozenset[str]
    samples: frozenset[str]
    """Those whose type, or whose few cells, are needed too."""


class Probe:
    def __init__(self, source: onnx.ModelProto, needed: Iterable[str], lost: Wanted) -> None:
        """`needed` are the layers' inputs. Raises Unreadable if no run could give any of them."""
        graph = source.graph
        nodes = nodes_behind(graph, set(needed) - _out_of_reach(source))
        made = [name for node in nodes if _gives_tensors(node) for name in node.output]
        self.asked = [name for name in made if name in lost.shapes | lost.samples]
        self.sampled = [name for name in self.asked if name in lost.samples]
        if not self.asked:
            raise Unreadable("they depend on ops, or on small tensors, that the file doesn't hold")
        read = set().union(*map(names_read, nodes))
        stored = [tensor for tensor in graph.initializer if tensor.name in read]
        sparse = [tensor for tensor in graph.sparse_initializer if tensor.values.name in read]
        fed = read - {tensor.name for tensor in stored} - {each.values.name for each in sparse}
        self.inputs = {i.name: i.type.tensor_type.elem_type for i in graph.input if i.name in fed}
        model = onnx.ModelProto(ir_version=max(source.ir_version, 4), functions=source.functions)
        model.opset_import.extend(source.opset_import)
        model.graph.name = "probe"
        model.graph.node.extend(nodes)
        model.graph.initializer.extend(stored)
        model.graph.sparse_initializer.extend(sparse)
        for name, element in self.inputs.items():
            model.graph.input.append(helper.make_tensor_value_info(name, element, None))
        self._add_outputs(model.graph)
        _make_self_contained(model)
        self.content = bytes(model.SerializeToString())

    def _add_outputs(self, graph: onnx.GraphProto) -> None:
        for number, name in enumerate(self.asked):
            graph.node.append(helper.make_node("Shape", [name], [f"padcheck/shape{number}"]))
            graph.output.add(name=f"padcheck/shape{number}")
        graph.output.extend(onnx.ValueInfoProto(name=name) for name in self.sampled)

    def feeds(self, shapes: Mapping[str, Shape]) -> dict[str, Array]:
        if lacking := self.inputs.keys() - shapes.keys():
            raise Unreadable(f"the input {min(lacking)} isn't a tensor")
        longest = max(next(iter(shapes.values()), ()), default=1)
        try:
            return {
                name: _stand_in_input(name, shapes[name], element, longest)
                for name, element in self.inputs.items()
            }
        except OP_FAILURES:
            raise Unreadable("an input has a type that padcheck can't fill") from None

    def values(self, reply: list[dict[str, Any]]) -> dict[str, Value]:
        """`reply` has the `type` of each output, and the `cells` of a small one."""
        shapes, samples = reply[: len(self.asked)], reply[len(self.asked) :]
        values = {
            name: Value(tuple(shape["cells"]), element=TensorProto.UNDEFINED)
            for name, shape in zip(self.asked, shapes, strict=True)
        }
        for name, sample in zip(self.sampled, samples, strict=True):
            kind = np.dtype(sample["type"])
            cells = None if sample["cells"] is None else np.array(sample["cells"], kind)
            element = helper.np_dtype_to_tensor_dtype(kind)
            values[name] = values[name]._replace(cells=cells, element=element)
        return values


def _gives_tensors(node: onnx.NodeProto) -> bool:
    return node.op_type in _GIVE_TENSORS or not any(word in node.op_type for word in _NO_TENSORS)


def _out_of_reach(model: onnx.ModelProto) -> set[str]:
    """What comes after an op that the runtime doesn't have itself, or after a lost size."""
    functions = {(each.domain, each.name): each for each in model.functions}

    def can_run(node: onnx.NodeProto) -> bool:
        if function := functions.get((node.domain, node.op_type)):
            return all(can_run(each) for inner in function.node for each in nodes_within(inner))
        is_whole = not any(
            _may_be_a_lost_size(each.t) for each in node.attribute if each.t.data_type
        )
        return is_whole and node.domain in _DOMAINS and node.op_type not in _CARRY_CODE

    beyond = {tensor.name for tensor in model.graph.initializer if _may_be_a_lost_size(tensor)}
    for node in model.graph.node:
        if not beyond.isdisjoint(names_read(node)) or not all(map(can_run, nodes_within(node))):
            beyond.update(node.output)
    return beyond


def _lacks_data(tensor: TensorProto) -> bool:
    if tensor.data_location == TensorProto.EXTERNAL:
        return True
    is_empty = not tensor.HasField("raw_data") and not any(
        getattr(tensor, f) for f in _DATA.split()
    )
    return is_empty and prod(tensor.dims) > 0


def _may_be_a_lost_size(tensor: TensorProto) -> bool:
    most = SMALL_CELLS if tensor.data_type == TensorProto.INT64 else FEW_CELLS
    return prod(tensor.dims) <= most and _lacks_data(tensor)


def _messages(message: Any) -> Iterator[Any]:
    """By protobuf's own list of fields, so that no place where a tensor may be is overlooked."""
    yield message
    if not isinstance(message, TensorProto):
        for field, value in message.ListFields():
            if field.message_type:
                for part in [value] if hasattr(value, "ListFields") else value:
                    yield from _messages(part)


def _make_self_contained(model: onnx.ModelProto) -> None:
    room = MOST_STAND_IN_BYTES
    for each in list(_messages(model)):
        if isinstance(each, TensorProto) and _lacks_data(each):
            if (room := room - 4 * prod(each.dims)) < 0:
                raise Unreadable("stand-ins for its weights would take more than 1 GiB")
            each.CopyFrom(_stand_in_weights(each))
        elif isinstance(each, onnx.NodeProto):
            _without_chance(each)


def _without_chance(node: onnx.NodeProto) -> None:
    if fixed := _WITHOUT_CHANCE.get(node.op_type.removesuffix("Like")):
        kept = [attribute for attribute in node.attribute if attribute.name not in fixed]
        del node.attribute[:]
        node.attribute.extend([*kept, *map(helper.make_attribute, fixed, fixed.values())])


def _stand_in_weights(tensor: TensorProto) -> TensorProto:
    """Each sum is then a mean, which neither overflows nor dies away."""
    try:
        kind = helper.tensor_dtype_to_np_dtype(tensor.data_type)
        value = 1 / prod(tensor.dims[1:] or [1]) if kind.kind == "f" else 0
        return numpy_helper.from_array(np.full(tensor.dims, value, kind), tensor.name)
    except OP_FAILURES:
        raise Unreadable("some weights have a type that padcheck can't fill") from None


def _stand_in_input(name: str, shape: Shape, element: int, longest: int) -> Array:
    """1 is a token, a speed and a mask that keeps everything. A length is the first input's."""
    kind = helper.tensor_dtype_to_np_dtype(element)
    if kind.kind not in "fiub" or prod(shape) * kind.itemsize > MOST_STAND_IN_BYTES:
        raise TypeError
    if kind.kind == "f" and prod(shape) > FEW_CELLS:
        # With a mean far from 0, a speech model stretches each sound to its longest.
        return (np.random.default_rng(0).random(shape, np.float32) - 0.5).astype(kind)
    is_length = kind.kind != "f" and len(shape) < 2 and "len" in name.lower()
    return np.full(shape, longest if is_length else 1, kind)
