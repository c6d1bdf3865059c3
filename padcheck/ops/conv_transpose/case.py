"""The keys of conv_transpose."""

from __future__ import annotations

from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from padcheck.core.data import Values
from padcheck.core.fields import Count, OffsetPerAxis, per_axis, read_number, values_for
from padcheck.core.layout import channels_first_shape, spatial_axes
from padcheck.core.limits import KeyProblem
from padcheck.core.windows import SAME_WORDS, Axis, transposed_axis, window_axis
from padcheck.ops.conv.case import Convolution, weights_shape
from padcheck.ops.conv_transpose.reference import ConvTranspose
from padcheck.ops.window.case import Windowed, every_axis

_SIZING_KEYS = {"shape", "filter", "stride", "dilation", "pad", "output_padding"}


def _read_size(value: object, info: ValidationInfo) -> object:
    """A whole shape in the case's layout will do too, as TensorFlow's output_shape is."""
    keys = info.data
    if value is None or not keys.keys() >= {"shape", "layout", "out_channels"}:
        return None
    layout, axes = keys["layout"], spatial_axes(keys["layout"])
    if not isinstance(value, list | tuple) or len(value) != len(layout):
        return per_axis(value, info)
    entries = dict(zip(layout, value, strict=True))
    right = {"N": channels_first_shape(keys["shape"], layout)[0], "C": keys["out_channels"]}
    remedies = {"N": "make them agree", "C": "set out_channels, or make them agree"}
    for name, cells in right.items():
        if name in entries and read_number(entries[name]) != cells:
            has = f"read as {layout}, its {name} is {entries[name]}, but the output's is {cells}"
            raise ValueError(f"{has}; {remedies[name]}")
    return [entries[name] for name in axes]


class ConvTransposeCase(Convolution):
    """The adjoint of conv. Weights are [in, out / groups, *filter]; `pad` crops the output."""

    spellings: ClassVar[dict[str, str]] = Convolution.spellings | dict.fromkeys(
        ["output_shape", "output_size"], "size"
    )
    not_from_defaults: ClassVar[tuple[str, ...]] = ("size", "output_size")
    axis_keys: ClassVar[dict[str, object]] = Windowed.axis_keys | {"output_padding": 0, "size": 1}
    opt_ins: ClassVar[tuple[str, ...]] = ("explicit_size",)
    weight_axes: ClassVar[tuple[str, ...]] = ("in", "out")
    is_transposed: ClassVar[bool] = True

    op: Literal["conv_transpose"] = "conv_transpose"
    weights: Annotated[Values, values_for(partial(weights_shape, in_first=True))] = None
    size: Annotated[
        tuple[Count, ...] | None,
        BeforeValidator(_read_size, json_schema_input_type=Count | list[Count]),
    ] = Field(None, description="The output's size. It settles same's crop, or the cells added.")
    output_padding: OffsetPerAxis = every_axis(0, "Lessens the crop at the end.")

    @field_validator("output_padding")
    @classmethod
    def _below_one_step(cls, value: tuple[int, ...], info: ValidationInfo) -> tuple[int, ...]:
        if not any(value):
            return value
        if "size" not in info.data or "pad" not in info.data:
            return value  # Those have problems of their own.
        is_same, is_sized = info.data["pad"] in SAME_WORDS, info.data["size"] is not None
        if is_same and not is_sized:
            raise ValueError("same already fixes the output's size; remove it, or pad with numbers")
        if is_sized and not is_same:
            raise ValueError("size already settles the cells added at the end; remove one of them")
        steps = map(max, info.data.get("stride", ()), info.data.get("dilation", ()))
        for extra, step in zip(value, steps, strict=False):
            if extra >= step:
                raise ValueError(f"must be below max(stride, dilation); use at most {step - 1}")
        return value

    @property
    def explicit_size(self) -> bool:
        return self.size is not None

    @property
    def is_adjoint_size(self) -> bool:
        """Whether a convolution of the output, with this padding, has the input's size."""
        return all(
            window_axis(*axis[:4], self.axis_pad(index)).windows == axis.windows
            for index, axis in enumerate(self.axes)
        )

    @property
    def added_cells(self) -> tuple[int, ...]:
        """`output_padding`, or what `size` settles it to where the crop is in numbers."""
        if self.is_same:
            return self.output_padding
        return tuple(after - a.after for (_, after), a in zip(self.pairs, self.axes, strict=True))

    def axis(self, index: int, size: int) -> Axis:
        window = self.filter[index], self.stride[index], self.dilation[index]
        ends = self.axis_pad(index), self.output_padding[index]
        return transposed_axis(size, *window, *ends, self.size[index] if self.size else None)

    def check(self) -> None:
        if self.explicit_size and not self.is_same:
            for name, axis, added in zip(self.axis_names, self.axes, self.added_cells, strict=True):
                step, least = max(axis.stride, axis.dilation), axis.size - added
                if not 0 <= added < step:
                    raise KeyProblem("size", _out_of_reach(name, axis.size, least, step))
        super().check()

    def changed(self, **keys: Any) -> Self:
        """`size` follows a change of the input or window, and keeps its distance from the usual."""
        if self.size is None or "size" in keys or not keys.keys() & _SIZING_KEYS:
            return super().changed(**keys)
        usual = super().changed(**keys | {"size": None, "output_padding": None})
        if usual.is_same:
            kept = keys.get("output_padding", self.output_padding if self.is_same else None)
            return usual.changed(size=self._same_size_like(usual), output_padding=kept)
        if "output_padding" in keys:
            wanted = usual.changed(output_padding=keys["output_padding"]).output_padding
        else:
            wanted = self.added_cells
        pairs = zip(usual.axes, wanted, strict=True)
        return usual.changed(
            size=[a.size + min(n, max(a.stride, a.dilation) - 1) for a, n in pairs]
        )

    def _same_size_like(self, usual: ConvTransposeCase) -> list[int]:
        sizes = []
        for old, new in zip(self.axes, usual.axes, strict=True):
            distance = old.size - old.windows * old.stride if self.is_same else 0
            if self.is_adjoint_size:
                distance = max(distance, 1 - new.stride)
            sizes.append(max(new.size + distance, 1))
        return sizes

    def resized(self, axis: Axis) -> Axis:
        return axis._replace(size=axis.covered_size)

    def total_for_same(self, axis: Axis, name: str) -> int:
        added = self.output_padding[self.axis_names.index(name)]
        return (axis.windows - 1) * axis.stride + axis.span + added - axis.size

    def with_same_redone(self, axis: Axis, name: str) -> Axis:
        new = super().with_same_redone(axis, name)
        return new._replace(after=new.after - self.output_padding[self.axis_names.index(name)])

    def why_no_output(self) -> KeyProblem:
        return KeyProblem("filter", f"no cells are left on {self.axis_names[self.empty_axis]}")

    def padded_planes(self) -> int:
        return self.x_shape[0] * self.out_channels

    def layer(self) -> ConvTranspose:
        return ConvTranspose(self.axes, self.groups)


def _out_of_reach(name: str, size: int, least: int, step: int) -> str:
    most = least + step - 1
    if most < 1:
        return f"the crop leaves no cells on {name}; lessen pad"
    sizes = str(most) if max(least, 1) == most else f"{max(least, 1)} to {most}"
    return f"this window and pad can't give {name} a size of {size}; use {sizes}, or pad: same"
