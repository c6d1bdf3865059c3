"""The keys of conv_transpose."""

from __future__ import annotations

from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import ValidationInfo, field_validator

from padcheck.core.data import Values
from padcheck.core.fields import OffsetPerAxis, values_for
from padcheck.core.limits import KeyProblem
from padcheck.core.windows import SAME_WORDS, Axis, transposed_axis
from padcheck.ops.conv.case import Convolution, weights_shape
from padcheck.ops.conv_transpose.reference import ConvTranspose
from padcheck.ops.window.case import Windowed, every_axis


class ConvTransposeCase(Convolution):
    """The adjoint of conv. Weights are [in, out / groups, *filter]; `pad` crops the output."""

    axis_keys: ClassVar[dict[str, object]] = Windowed.axis_keys | {"output_padding": 0}
    weight_axes: ClassVar[tuple[str, ...]] = ("in", "out")
    is_transposed: ClassVar[bool] = True

    op: Literal["conv_transpose"] = "conv_transpose"
    weights: Annotated[Values, values_for(partial(weights_shape, in_first=True))] = None
    output_padding: OffsetPerAxis = every_axis(0, "Lessens the crop at the end.")

    @field_validator("output_padding")
    @classmethod
    def _below_one_step(cls, value: tuple[int, ...], info: ValidationInfo) -> tuple[int, ...]:
        if not any(value):
            return value
        if info.data.get("pad") in SAME_WORDS:
            raise ValueError("same already fixes the output's size; remove it, or pad with numbers")
        steps = map(max, info.data.get("stride", ()), info.data.get("dilation", ()))
        for extra, step in zip(value, steps, strict=False):
            if extra >= step:
                raise ValueError(f"must be below max(stride, dilation); use at most {step - 1}")
        return value

    def axis(self, index: int, size: int) -> Axis:
        window = self.filter[index], self.stride[index], self.dilation[index]
        return transposed_axis(size, *window, self.axis_pad(index), self.output_padding[index])

    def resized(self, axis: Axis) -> Axis:
        return axis._replace(size=axis.covered_size)

    def why_no_output(self) -> KeyProblem:
        return KeyProblem("filter", f"no cells are left on {self.axis_names[self.empty_axis]}")

    def padded_planes(self) -> int:
        return self.x_shape[0] * self.out_channels

    def layer(self) -> ConvTranspose:
        return ConvTranspose(self.axes, self.groups)
