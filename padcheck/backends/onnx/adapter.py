"""Spells a case as an ONNX graph, for every backend that is fed ONNX."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, cast

import numpy as np

from padcheck.backends.backend import Backend, Listing, Snippet
from padcheck.backends.call import Call, require
from padcheck.backends.onnx.claims import onnx_claims
from padcheck.backends.onnx.graph import (
    FIRST_OPSET,
    Graph,
    floats,
    graph,
    graph_text,
    integers,
    model_bytes,
    model_text,
    node,
    starts_then_ends,
    suffixes_for,
)
from padcheck.backends.onnx.joining import join_graphs
from padcheck.backends.onnx.port_steps import OnnxSteps
from padcheck.backends.padding import fill_value, quoted_mode
from padcheck.backends.python.backend import PythonBackend
from padcheck.core.diagnosis import Claim
from padcheck.core.layer import Array, Tensors
from padcheck.core.program import Program, Step
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.conv.case import ConvCase, Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, Pooling
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.ops.window.case import Windowed

_AUTO_PAD = {"valid": '"VALID"', "same": '"SAME_UPPER"', "same_lower": '"SAME_LOWER"'}
_NEAREST = {"round_up": "round_prefer_ceil", "round_down": "round_prefer_floor"}


def _window(case: Windowed, spell_valid: bool = True) -> dict[str, Any]:
    window: dict[str, Any] = {"kernel_shape": list(case.filter), "strides": list(case.stride)}
    if case.is_dilated:
        window["dilations"] = list(case.dilation)
    if isinstance(case.pad, str) and (case.is_same or spell_valid):
        return window | {"auto_pad": _AUTO_PAD[case.pad]}
    return window | {"pads": starts_then_ends(case.pairs)}


def _pool_window(case: Pooling) -> dict[str, Any]:
    # auto_pad=VALID with ceil_mode is defined otherwise than zero pads with ceil_mode.
    return _window(case, spell_valid=not case.ceil) | {"ceil_mode": 1 if case.ceil else None}


class OnnxBackend(OnnxSteps, PythonBackend):
    runner: ClassVar[str]
    """Source that runs the bytes `model` on the dict `inputs`, and leaves a list in `outputs`."""

    def claims_in_force(self) -> Sequence[Claim]:
        return [*self.claims, *onnx_claims(self.opset)]

    def listing(self, call: Call) -> Listing:
        if not isinstance(call, Graph):
            return super().listing(call)
        lines = [f'proto = onnx.parser.parse_model("""\n{model_text([call], self.opset)}\n""")']
        for name in call.constants:
            lines.append(
                f'proto.graph.initializer.append(onnx.numpy_helper.from_array({name}, "{name}"))'
            )
        lines += [
            'model, inputs = proto.SerializeToString(), {"x": x}',
            self.runner,
            "y = outputs[0]",
        ]
        imports = f"import onnx.numpy_helper\nimport onnx.parser\n{self.prelude()}"
        return Listing(imports, call.arrays | call.constants, "\n".join(lines))

    def snippet(self, call: Call) -> Snippet:
        if not isinstance(call, Graph):
            return super().snippet(call)
        note = ""
        if "w" in call.constants:
            what = "initializers" if "b" in call.constants else "an initializer"
            note = f"Add the weights as {what}."
        return Snippet("", call.arrays | call.constants, graph_text(call, self.opset), note)

    def join(self, program: Program, calls: Mapping[Step, Call], data: Tensors) -> Call:
        return join_graphs(program, cast(Mapping[Step, Graph], calls), data)

    def with_older_settings(self) -> Iterator[Backend]:
        """Old runtimes don't know new opsets, so each gets the newest that it reads."""
        return (replace(self, opset=opset) for opset in range(self.opset - 1, FIRST_OPSET - 1, -1))

    def settings(self) -> dict[str, Any]:
        return {"opset": self.opset}

    def since(self, opset: int, what: str, used: bool) -> None:
        require(not used or self.opset >= opset, f"{what} needs opset {opset}")

    def fuse(self, calls: Sequence[Call]) -> Call:
        graphs = [call for call in calls if isinstance(call, Graph)]
        if not graphs:
            return super().fuse(calls)
        pairs = zip(suffixes_for(graphs), graphs, strict=True)
        arrays = {f"x{suffix}": each.arrays["x"] for suffix, each in pairs}
        arrays["model"] = np.frombuffer(model_bytes(graphs, self.opset), np.uint8)
        prepare = "inputs = arrays.copy()\nmodel = inputs.pop('model').tobytes()"
        result = "y = outputs[0]" if len(graphs) == 1 else "y = list(outputs)"
        return Call(f"{prepare}\n{self.runner}\n{result}", arrays)

    def trial_call(self) -> Call:
        """A runtime that doesn't know the opset would otherwise be blamed on every case."""
        return graph(node("Relu", "x"), Tensors(np.ones((1, 1, 2, 2), np.float32)))

    def _conv(self, op: str, case: Convolution, data: Tensors, **more: object) -> Call:
        groups = case.groups if case.groups > 1 else None
        inputs = "x,w" if data.bias is None else "x,w,b"
        conv = node(op, inputs, **_window(case), group=groups, **more)
        return graph(conv, data, w=data.w, b=data.bias)

    def conv(self, case: ConvCase, data: Tensors) -> Call:
        return self._conv("Conv", case, data)

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        extra = list(case.output_padding) if any(case.output_padding) else None
        return self._conv("ConvTranspose", case, data, output_padding=extra)

    def max_pool(self, case: Pooling, data: Tensors) -> Call:
        return graph(node("MaxPool", "x", **_pool_window(case)), data)

    def avg_pool(self, case: AvgPoolCase, data: Tensors) -> Call:
        require(not case.divisor, "AveragePool takes no divisor")
        self.since(19, "AveragePool's dilations", case.is_dilated)
        counts = 1 if case.count_pad else None
        return graph(node("AveragePool", "x", **_pool_window(case), count_include_pad=counts), data)

    def lp_pool(self, case: LpPoolCase, data: Tensors) -> Call:
        require(case.p.is_integer(), "LpPool's p is a whole number")
        self.since(18, "LpPool's dilations or ceil_mode", case.is_dilated or case.ceil)
        return graph(node("LpPool", "x", **_pool_window(case), p=int(case.p)), data)

    def pool_unpool(self, case: PoolUnpoolCase, data: Tensors) -> Call:
        require(not case.is_dilated, "MaxUnpool has no dilations")
        require(not case.is_same, "MaxUnpool has no auto_pad")
        pool = node("MaxPool", "x", "pooled,indices", **_pool_window(case))
        inputs = "pooled,indices,size" if case.pass_size else "pooled,indices"
        window = _window(case, spell_valid=False) | ({} if case.is_padded else {"pads": None})
        unpool = node("MaxUnpool", inputs, **window)
        size = integers(case.x_shape) if case.pass_size else None
        return graph(f"{pool}\n{unpool}", data, size=size)

    def _global_pool(self, op: str, case: AdaptivePooling, data: Tensors) -> Call:
        require(max(case.size) == 1, "ONNX's only adaptive pools are the global ones")
        return graph(node(op, "x"), data)

    def adaptive_max_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._global_pool("GlobalMaxPool", case, data)

    def adaptive_avg_pool(self, case: AdaptivePooling, data: Tensors) -> Call:
        return self._global_pool("GlobalAveragePool", case, data)

    def _resize(self, data: Tensors, given: dict[str, Array], **attributes: object) -> Call:
        if self.opset < 13:  # Until then roi and scales had to be there, even if empty.
            given = {"roi": floats([]), "scales": floats([])} | given
        inputs = ",".join(name if name in given else "" for name in ("roi", "scales", "sizes"))
        return graph(node("Resize", f"x,{inputs.rstrip(',')}", **attributes), data, **given)

    def crop_and_resize(self, case: CropAndResizeCase, data: Tensors) -> Call:
        require(len(case.boxes) == case.x_shape[0] == 1, "Resize crops one box from one image")
        require(np.isfinite(case.extrapolation), "padcheck writes only finite ONNX attributes")
        top, left, bottom, right = case.boxes[0]
        roi = floats([0, 0, top, left, 1, 1, bottom, right])
        return self._resize(
            data,
            {"roi": roi, "sizes": integers(case.y_shape)},
            mode=f'"{case.method}"',
            coordinate_transformation_mode='"tf_crop_and_resize"',
            nearest_mode='"round_prefer_ceil"' if case.method == "nearest" else None,
            extrapolation_value=repr(case.extrapolation),
        )

    def resize(self, case: ResizeCase, data: Tensors) -> Call:
        require(case.method != "area", "Resize has no area mode")
        antialias = case.antialias and case.method != "nearest"
        self.since(18, "Resize's antialias", antialias)
        if case.scale is None:
            target = {"sizes": integers(case.y_shape)}
        else:
            target = {"scales": floats([1, 1, *case.scale])}
        nearest, cubic = case.method == "nearest", case.method == "cubic"
        return self._resize(
            data,
            target,
            mode=f'"{case.method}"',
            coordinate_transformation_mode=f'"{case.coordinates}"',
            nearest_mode=f'"{_NEAREST.get(case.nearest, case.nearest)}"' if nearest else None,
            cubic_coeff_a=repr(case.cubic_a) if cubic else None,
            # Without antialias, leaving out the cell past a linear edge changes nothing.
            exclude_outside=1 if case.exclude_outside and (cubic or antialias) else None,
            antialias=1 if antialias else None,
        )

    def pad(self, case: PadCase, data: Tensors) -> Call:
        require(case.mode != "symmetric", "Pad has no symmetric mode")
        self.since(19, "Pad's wrap mode", case.mode == "wrap")
        pads = integers(starts_then_ends([(0, 0), (0, 0), *case.pad]))
        fill = floats(case.value) if fill_value(case) else None
        inputs = "x,pads" if fill is None else "x,pads,fill"
        return graph(
            node("Pad", inputs, mode=quoted_mode(case, case.mode)), data, fill=fill, pads=pads
        )
