"""ONNX models: binary, in ONNX's own text syntax, and in protobuf's."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import accumulate

import onnx
import onnx.parser
from google.protobuf import message, text_format  # type: ignore[import-untyped]

from padcheck.backends.model import (
    DEEPEST_NESTING,
    Layers,
    Malformed,
    Model,
    ModelInput,
    RunCall,
    Shape,
    Unreadable,
    Value,
)
from padcheck.backends.onnx.model.gaps import Gaps
from padcheck.backends.onnx.model.measuring import MEASURED, Measurer
from padcheck.backends.onnx.model.own import Header
from padcheck.backends.onnx.model.values import declared_axes, text
from padcheck.backends.onnx.model.walk import Walk

_STRING_COMMENT_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"|#.*|[(){}]')


class OnnxModel(Model):
    backend = "onnxruntime"

    def __init__(self, proto: onnx.ModelProto, names_opset: bool = True) -> None:
        graph = proto.graph
        if not graph.node or not graph.output:
            raise Malformed("it holds no whole ONNX graph")
        if not proto.opset_import:
            raise Malformed("it names no opset, so it is cut short or isn't a whole ONNX model")
        self.proto, self._measurer = proto, Measurer(proto)
        stored = {tensor.name for tensor in graph.initializer}
        stored |= {sparse.values.name for sparse in graph.sparse_initializer}
        fed = [i for i in graph.input if i.name not in stored and i.type.HasField("tensor_type")]
        self.inputs = [ModelInput(text(each.name), declared_axes(each.type)) for each in fed]
        named = (each.version for each in proto.opset_import if each.domain in ("", "ai.onnx"))
        self.opset = next(named, None) if names_opset else None
        self._header = Header(names_opset, self.inputs)
        self.elements = {text(each.name): each.type.tensor_type.elem_type for each in fed}

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        return self._walk(shapes, {})[0]

    def measured_layers(self, shapes: Mapping[str, Shape], run: RunCall) -> Layers:
        layers, gaps = self._walk(shapes, {})
        if not gaps.needed or layers.stops:
            return layers
        try:
            measured = self._measurer.values(gaps, shapes, run)
        except Unreadable as reason:
            layers.note(f"A real run couldn't give the shapes that no rule gives: {reason}.")
            return layers
        layers = self._walk(shapes, measured)[0]
        layers.is_measured = True
        layers.note(MEASURED)
        return layers

    def _walk(
        self, shapes: Mapping[str, Shape], measured: Mapping[str, Value]
    ) -> tuple[Layers, Gaps]:
        as_declared = all(
            axes is not None and axes[1:] == shapes[name][1:] for name, axes in self.inputs
        )
        values = {name: Value(shape, element=self.elements[name]) for name, shape in shapes.items()}
        gaps = Gaps(as_declared, measured)
        return Walk(self.proto, gaps, self._header).run(values), gaps


def from_binary(content: memoryview) -> OnnxModel:
    try:
        return OnnxModel(onnx.ModelProto.FromString(content))
    except message.DecodeError:
        raise Malformed("it is cut short, or isn't a binary ONNX model") from None


def from_onnx_text(source: str) -> OnnxModel:
    # The parser is native code, which deep nesting would crash.
    tokens = _STRING_COMMENT_OR_BRACKET.findall(source)
    depths = accumulate((token in ("(", "{")) - (token in (")", "}")) for token in tokens)
    if max(depths, default=0) > 2 * DEEPEST_NESTING:
        raise Malformed(f"its subgraphs nest past the limit of {DEEPEST_NESTING}")
    try:
        proto = onnx.parser.parse_model(source)
    except (onnx.parser.ParseError, ValueError, IndexError, RuntimeError) as error:
        line = re.search(r"line: (\d+)", str(error))
        where = f" (line {line[1]})" if line else ""
        raise Malformed(f"it is cut short, or isn't in ONNX's text syntax{where}") from None
    if proto.opset_import:
        return OnnxModel(proto)
    proto.opset_import.add(
        version=onnx.defs.onnx_opset_version()
    )  # It was pasted without a header.
    return OnnxModel(proto, names_opset=False)


def from_protobuf_text(source: str) -> OnnxModel:
    try:
        proto = text_format.Parse(source, onnx.ModelProto())
    except (text_format.ParseError, RecursionError) as error:
        line = error.GetLine() if isinstance(error, text_format.ParseError) else None
        where = f" (line {line})" if line else ""
        raise Malformed(f"it is cut short, or isn't ONNX in protobuf text{where}") from None
    return OnnxModel(proto)
