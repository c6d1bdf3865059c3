"""A case's data in the types, and with the quantisation, that a node of a .tflite file has."""

from __future__ import annotations

from typing import Any

import numpy as np

from padcheck.backends.call import Form, python_float, require, require_covered
from padcheck.backends.litert.nodes import TRANSPOSED_CONVS, Node
from padcheck.core.dtypes import INTEGERS
from padcheck.core.grid import CODES, Grid, weights_grid
from padcheck.core.layer import Array, Tensors
from padcheck.core.typed_cases import output_type

_INPUT_STEPS = 127
"""A hybrid kernel's step is at most its input's largest size over this."""


def hybrid_grid(case: Any, data: Tensors) -> Grid:
    """One step is the most that rounding each input cell, by half of its own step, adds up to."""
    assert data.w is not None
    require_covered(data.finite(), "int8 doesn't hold the input")
    by_output = data.w.swapaxes(0, 1) if case.is_transposed else data.w
    heaviest = abs(by_output).reshape(len(by_output), -1).sum(1).max()
    return Grid("int32", float(abs(data.x).max() / _INPUT_STEPS / 2 * heaviest) or 1.0)


class Stored:
    """The case has padcheck's own weights, so their scales are worked out, and aren't the file's.

    They are chosen so that one step of the file's output stands for one step of the case's.
    """

    def __init__(self, node: Node, case: Any, data: Tensors, form: Form) -> None:
        self.node, self.given, self.case = node, node.given, case
        self.grid: Grid | None = case.number_type if case.dtype in INTEGERS else None
        x = self.grid.codes(data.x) if self.grid else data.x.astype(case.dtype)
        self.arrays = {"x": form.place(x)}
        self.constants: list[str] = []
        """The operands that follow from its weights, its bias or its padding value."""
        self._quant: list[str] = []
        self.result = self.own_result = self.grid
        self._output_scale = self.grid.scale if self.grid else 1.0
        if data.w is not None:
            self._convolution(data)
        elif node.op == "PADV2":
            self._fill(case.value)

    def input_quant(self) -> list[str]:
        return [f"(x, {self.grid.scale!r}, {self.grid.zero_point})"] if self.grid else []

    def other_quant(self, result: Grid | None) -> list[str]:
        output = [f"(None, {self._output_scale!r}, {result.zero_point})"] if result else []
        return [*self._quant, *output]

    def range_within(self, low: float, high: float, own: bool = True) -> tuple[float, float]:
        """What the output can hold of an activation's range, in the case's numbers."""
        if (result := self.own_result if own else self.result) is None:
            return low, high
        steps = [
            np.sign(end) * np.floor(abs(end) / self._output_scale + 0.5) for end in (low, high)
        ]
        return max(steps[0] * result.scale, result.lowest), min(
            steps[1] * result.scale, result.highest
        )

    def _fill(self, value: float) -> None:
        if self.grid is None:
            self.constants.append(f"np.{self.case.dtype}([{python_float(value)}])")
            return
        self.arrays["fill"] = self.grid.codes(value).reshape(1)
        self.constants.append("fill")
        self._quant.append(f"(fill, {self.grid.scale!r}, {self.grid.zero_point})")

    def _convolution(self, data: Tensors) -> None:
        assert data.w is not None
        kind = self.given.get("weights_type", self.case.dtype)
        self._require_types_fit(kind)
        bias = np.zeros(self.case.out_channels, np.float32) if data.bias is None else data.bias
        require(self.given["bias"] or data.bias is None, "the call has bias=False")
        w, axis = self._placed(data.w)
        self.arrays["w"] = w
        if self.grid:
            self._calibrate(data)
        if kind == "float16":
            self.arrays["w"] = w.astype(np.float16)
            require_covered((self.arrays["w"] == w).all(), "float16 doesn't hold the weights")
        of_w = self._quantise(kind, axis) if kind in CODES else []
        if self.given["dequantize"]:
            quant = f", quant=[{of_w[0]}]" if of_w else ""
            self.constants.append(f'Op("DEQUANTIZE", fb.DequantizeOptionsT(), [w], None{quant})')
        else:
            self.constants.append("w")
            self._quant += of_w
        if self.given["bias"]:
            self._bias(bias)

    def _require_types_fit(self, kind: str) -> None:
        is_unpacked, dtype = self.given["dequantize"], self.case.dtype
        if self.grid:
            require("3D" not in self.node.op, f"{self.node.op} has no integer kernel")
            fits = kind == dtype and not is_unpacked
        else:
            require_covered("output_scale" not in self.given, "the call's output is quantised")
            fits = kind in (("float16", "int8") if is_unpacked else (dtype, "int8"))
            fits &= dtype == "float32" or (kind == dtype and not is_unpacked)
        through = " through DEQUANTIZE" if is_unpacked else ""
        require_covered(fits, f"padcheck doesn't give a {dtype} input {kind} weights{through}")

    def _placed(self, w: Array) -> tuple[Array, int]:
        """With the axis of the output's channels."""
        form = Form(channels_last=True, lift=int(w.ndim == 3))
        if "3D" in self.node.op:
            return form.filter_first(w), 3 if self.node.op in TRANSPOSED_CONVS else 4
        if self.node.op == "CONV_2D":
            return form.place(w), 0
        return form.place(w.swapaxes(0, 1)), 0 if self.node.op in TRANSPOSED_CONVS else 3

    def _calibrate(self, data: Tensors) -> None:
        result = output_type(self.case, data)
        assert isinstance(result, Grid)
        zero_point = self.given.get("output_zero_point", result.zero_point)
        lowest, highest = CODES[result.name]
        require(lowest <= zero_point <= highest, f"{result.name} has no zero point {zero_point}")
        self.result, self.own_result = result, result._replace(zero_point=zero_point)
        self._output_scale = float(np.float32(self.given.get("output_scale", result.scale)))

    def _quantise(self, kind: str, axis: int) -> list[str]:
        w = self.arrays["w"]
        grid = weights_grid(w)
        require_covered((grid.rounded(w) == w).all(), f"{kind} doesn't hold the weights")
        # Every other channel gets half the scale, so that a kernel must tell them apart.
        channels = w.shape[axis] if self.given["per_channel"] and kind == "int8" else 1
        self._finer = 1 + np.arange(channels) % 2
        self._step = grid.scale
        zero_point = self.given.get("weights_zero_point", 128) if kind == "uint8" else 0
        codes = np.moveaxis(np.moveaxis(w, axis, -1) / grid.scale * self._finer, -1, axis)
        lowest, highest = CODES[kind]
        is_held = lowest <= codes.min() + zero_point and codes.max() + zero_point <= highest
        require_covered(is_held, f"{kind} doesn't hold the weights at zero point {zero_point}")
        self.arrays["w"] = (codes + zero_point).astype(kind)
        return [f"(w, {self._scales(1)}, {zero_point}, {axis})"]

    def _scales(self, factor: float) -> str:
        gain = self._output_scale / self.result.scale if self.result else 1
        scale = repr(factor * self._step * gain)
        return (
            f"{scale} / (1 + np.arange({len(self._finer)}) % 2)" if len(self._finer) > 1 else scale
        )

    def _bias(self, bias: Array) -> None:
        self.constants.append("b")
        if self.grid is None:
            self.arrays["b"] = bias.astype(self.case.dtype)
        else:
            sums = Grid("int32", self.grid.scale * self._step)
            self.arrays["b"] = sums.codes(bias * self._finer)
            self._quant.append(f"(b, {self._scales(self.grid.scale)}, 0)")
