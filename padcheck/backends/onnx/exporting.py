"""padcheck's own ONNX graphs, as the model that a converter is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from padcheck.backends.call import Call, require_covered
from padcheck.backends.onnx.graph import Graph, building_code, constants_of
from padcheck.backends.routes.converter import Signatures
from padcheck.backends.routes.source import Source, Written


class OnnxSource(Source):
    imports = "import onnx.numpy_helper\nimport onnx.parser"
    runs = False

    def exportable(self, call: Call) -> Call:
        has_both = isinstance(call, Graph) and not call.left_out
        require_covered(has_both, "padcheck converts only nodes whose input has N and C axes")
        return call

    def model(self, calls: Sequence[Call], signatures: Signatures) -> Written:
        graphs = [
            replace(cast(Graph, call), dynamic=signature.dynamic)
            for call, signature in zip(calls, signatures, strict=True)
        ]
        code = f"{building_code(graphs, self.speller.opset)}\nmodel = proto.SerializeToString()"
        return Written(code, constants_of(graphs))
