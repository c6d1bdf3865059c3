"""The model that a runtime gets for one graph or several.

It is built here, so that a worker's environment needs its runtime but not the onnx package. Parsing
a node's text takes longer than running the node, and a sweep sends each at many sizes, so the model
is put together from pieces that are parsed once. Serialised messages that follow each other are
read as one.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from padcheck.backends.call import suffixes_for
from padcheck.backends.onnx.graph import (
    TYPES,
    Graph,
    declared_input,
    declared_output,
    header_text,
    with_suffix,
)
from padcheck.core.layer import Array

if TYPE_CHECKING:
    from onnx import GraphProto

_KEPT = 2**14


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
    model = _onnx().ModelProto.FromString(_blank_model(header_text(graphs, opset)))
    whole, inputs, declared = model.graph, {}, []
    shared: dict[Hashable, str] = {}
    for suffix, each in zip(suffixes_for(graphs), graphs, strict=True):
        nodes, x = _nodes(each.code), each.arrays["x"]
        shares = sharing and len(nodes) == 1 and not each.dynamic
        names = {"": ""}
        for name, array in (("x", x), *each.constants.items()):
            own = names[name] = name + suffix
            if shares:
                content = name, array.dtype, array.shape, array.tobytes()
                names[name] = shared.setdefault(content, own)
            if names[name] is not own:
                continue
            if name == "x":
                declared.append(_input(suffix, x.dtype.char, x.shape, each.dynamic))
                inputs[own] = array
            else:
                kind, cells = TYPES[array.dtype.char][1], array.tobytes()
                whole.initializer.add(name=own, dims=array.shape, data_type=kind, raw_data=cells)
        for reads, writes, rest in nodes:
            reads = tuple([names.get(name, name + suffix) for name in reads])
            whole.node.add().MergeFromString(_reading(reads) + _writing(writes, suffix) + rest)
        declared.append(_output(suffix, x.dtype.char, x.ndim))
    whole.MergeFromString(b"".join(declared))
    return Model(model.SerializeToString(), inputs)


@lru_cache(maxsize=2**15)
def _nodes(code: str) -> tuple[_Node, ...]:
    nodes = []
    for node in _parsed_graph(f"main () => () {{\n{with_suffix(code, '')}\n}}").node:
        inputs, outputs = tuple(node.input), tuple(node.output)
        del node.input[:], node.output[:]
        nodes.append(_Node(inputs, outputs, node.SerializeToString()))
    return tuple(nodes)


@lru_cache(maxsize=_KEPT)
def _reading(names: tuple[str, ...]) -> bytes:
    return bytes(_onnx().NodeProto(input=names).SerializeToString())


@lru_cache(maxsize=_KEPT)
def _writing(names: tuple[str, ...], suffix: str) -> bytes:
    own = [name and name + suffix for name in names]
    return bytes(_onnx().NodeProto(output=own).SerializeToString())


@lru_cache(maxsize=_KEPT)
def _input(suffix: str, dtype: str, shape: tuple[int, ...], dynamic: tuple[int, ...]) -> bytes:
    return _declaring(declared_input(suffix, dtype, shape, dynamic), "")


@lru_cache(maxsize=_KEPT)
def _output(suffix: str, dtype: str, axes: int) -> bytes:
    return _declaring("", declared_output(suffix, dtype, axes))


def _declaring(inputs: str, outputs: str) -> bytes:
    return bytes(_parsed_graph(f"main ({inputs}) => ({outputs}) {{}}").SerializeToString())


@cache
def _blank_model(header: str) -> bytes:
    return bytes(_onnx().parser.parse_model(f"{header}\nmain () => () {{}}").SerializeToString())


def _parsed_graph(text: str) -> GraphProto:
    graph: GraphProto = _onnx().parser.parse_graph(text)
    return graph


@cache
def _onnx() -> ModuleType:
    # It is slow to import. Two threads that import it and its parser at once would deadlock.
    import onnx
    import onnx.parser

    return onnx
