"""The model that a runtime gets for one graph or several.

It is built here, so that a worker's environment needs its runtime but not the onnx package. Parsing
a node's text takes longer than running the node, and a sweep sends each at many sizes, so the model
is put together from pieces that are parsed once.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from padcheck.backends.call import suffixes_for
from padcheck.backends.onnx.graph import (
    CONTRIB,
    TYPES,
    Graph,
    header_text,
    input_type,
    output_type,
    with_suffix,
)
from padcheck.core.layer import Array

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto, TypeProto


class Model(NamedTuple):
    serialised: bytes
    inputs: dict[str, Array]


class _Node(NamedTuple):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    rest: bytes
    """The serialised node without those names."""


def model_of(graphs: Sequence[Graph], opset: int, sharing: bool = False) -> Model:
    """The model of `building_code`. With `sharing`, lone nodes read one copy of equal tensors.

    Longer graphs never share, since an optimiser may fuse only what has a single reader.
    """
    has_contrib = any(f"= {CONTRIB}." in each.code for each in graphs)
    blank = _blank_model(header_text(graphs[0].opset or opset, has_contrib))
    model = type(blank)()
    model.CopyFrom(blank)
    whole, inputs = model.graph, {}
    shared: dict[Hashable, str] = {}
    for suffix, each in zip(suffixes_for(graphs), graphs, strict=True):
        nodes, x = _nodes(each.code), each.arrays["x"]
        shares = sharing and len(nodes) == 1 and not each.dynamic
        names = {"": ""}
        for name, array in (("x", x), *each.constants.items()):
            own = names[name] = name + suffix
            if shares:
                content = name, array.dtype.char, array.shape, array.tobytes()
                names[name] = shared.setdefault(content, own)
            if names[name] is not own:
                continue
            if name == "x":
                whole.input.add(name=own, type=_type(input_type(each, suffix)))
                inputs[own] = array
            else:
                kind, cells = TYPES[array.dtype.char][1], array.tobytes()
                whole.initializer.add(name=own, dims=array.shape, data_type=kind, raw_data=cells)
        for reads, writes, rest in nodes:
            node = whole.node.add()
            node.MergeFromString(rest)
            node.input.extend([names.get(name, name + suffix) for name in reads])
            node.output.extend([name and name + suffix for name in writes])
        whole.output.add(name="y" + suffix, type=_type(output_type(each)))
    return Model(model.SerializeToString(), inputs)


@lru_cache(maxsize=2**15)
def _nodes(code: str) -> tuple[_Node, ...]:
    nodes = []
    for node in _parsed_graph(f"main () => () {{\n{with_suffix(code, '')}\n}}").node:
        inputs, outputs = tuple(node.input), tuple(node.output)
        del node.input[:], node.output[:]
        nodes.append(_Node(inputs, outputs, node.SerializeToString()))
    return tuple(nodes)


@lru_cache(maxsize=1024)
def _type(text: str) -> TypeProto:
    kind: TypeProto = _parsed_graph(f"main ({text} x) => () {{}}").input[0].type
    return kind


@cache
def _blank_model(header: str) -> ModelProto:
    # It is slow to import. Two threads that import it and its parser at once would deadlock.
    import onnx
    import onnx.parser

    return onnx.parser.parse_model(f"{header}\nmain () => () {{}}")


def _parsed_graph(text: str) -> GraphProto:
    import onnx.parser

    return onnx.parser.parse_graph(text)
