"""The keys that convolutions and pools share."""

from __future__ import annotations

from abc import abstractmethod
from math import prod
from typing import Any, ClassVar

from pydantic import Field

from padcheck.core.case import Case, Keys
from padcheck.core.fields import Padding, PerAxis
from padcheck.core.layer import Array
from padcheck.core.lazy import lazy
from padcheck.core.limits import FILTER_CELLS, TENSOR_CELLS, KeyProblem, refuse_above
from padcheck.core.text import counted
from padcheck.core.windows import (
    SAME_WORDS,
    Axis,
    AxisPad,
    Pairs,
    same_ends,
    same_total,
    window_axis,
)
from padcheck.ops.window.reference import WindowLayer


def every_axis(default: int, description: str) -> Any:
    """A per-axis field whose default is repeated for each axis."""
    return Field(default, validate_default=True, description=description)


WINDOW_SPELLINGS = {
    **dict.fromkeys(
        ["kernel", "kernel_size", "kernel_shape", "ksize", "filter_size", "pool_size"], "filter"
    ),
    **dict.fromkeys(["window", "window_shape", "window_dimensions"], "filter"),
    **dict.fromkeys(["strides", "window_strides"], "stride"),
    **dict.fromkeys(["dilations", "dilation_rate", "rate"], "dilation"),
    **dict.fromkeys(["padding", "pads", "paddings", "auto_pad"], "pad"),
}


class Windowed(Case):
    spellings: ClassVar[dict[str, str]] = Case.spellings | WINDOW_SPELLINGS
    axis_keys: ClassVar[dict[str, object]] = {
        "filter": 1,
        "stride": 1,
        "dilation": 1,
        "pad": (0, 0),
    }
    is_transposed: ClassVar[bool] = False
    """Whether the windows slide over the output, and not the input."""

    filter: PerAxis = Field(description="The window's size.")
    stride: PerAxis = every_axis(1, "The step from one window to the next.")
    dilation: PerAxis = every_axis(1, "The step from one cell of a window to the next.")
    pad: Padding = Field("valid", description="A word, cells, or [before, after] for each axis.")

    @lazy
    def axes(self) -> tuple[Axis, ...]:
        return tuple([self.axis(index, size) for index, size in enumerate(self.x_shape[2:])])

    @abstractmethod
    def axis(self, index: int, size: int) -> Axis: ...

    @abstractmethod
    def layer(self) -> WindowLayer: ...

    def resized(self, axis: Axis) -> Axis:
        """The axis with the output's size worked out again from its other numbers."""
        return window_axis(*axis[:4], (axis.before, axis.after), self.rounds_up)

    def total_for_same(self, axis: Axis, name: str) -> int:
        """The padding that `same` needs on an axis that a cause may have varied. It may be < 0."""
        return same_total(axis.size, axis.span, axis.stride)

    def with_same_redone(self, axis: Axis, name: str) -> Axis:
        before, after = same_ends(self.total_for_same(axis, name), self.axis_pad(0))
        return axis._replace(before=before, after=after)

    def cells_at(self, positions: Array, size: int) -> Array:
        """The cell that each position on an axis holds. One outside range(size) holds none."""
        return positions

    def axis_pad(self, index: int) -> AxisPad:
        return self.pad if isinstance(self.pad, str) else self.pad[index]

    @property
    def is_same(self) -> bool:
        return self.pad in SAME_WORDS

    @property
    def has_ceil(self) -> bool:
        """Even beside `same`, which ignores it."""
        return False

    @property
    def rounds_up(self) -> bool:
        """Whether the case asks for more than whole windows."""
        return False

    @property
    def has_layer(self) -> bool:
        return True

    @property
    def pairs(self) -> Pairs:
        """The padding as the case wrote it in numbers. `valid` is zeros; `same` has no numbers."""
        if self.is_same:
            raise TypeError("only the framework may turn same into numbers")
        return ((0, 0),) * self.rank if isinstance(self.pad, str) else self.pad

    @property
    def is_padded(self) -> bool:
        return self.is_same or any(map(any, self.pairs))

    @property
    def is_strided(self) -> bool:
        return max(self.stride) > 1

    @property
    def is_dilated(self) -> bool:
        return max(self.dilation) > 1

    def check(self) -> None:
        refuse_above(FILTER_CELLS, prod(self.filter), "filter", "the filter has {} cells")
        padded = prod([max(axis.size + axis.before + axis.after, 1) for axis in self.axes])
        padded *= self.padded_planes()
        refuse_above(TENSOR_CELLS, padded, "pad", "with padding, the tensor has {} cells")
        spanned = prod([axis.span for axis in self.axes])
        refuse_above(TENSOR_CELLS, spanned, "dilation", "the dilated filter spans {} cells")
        super().check()

    def padded_planes(self) -> int:
        return prod(self.x_shape[:2])

    def why_no_output(self) -> KeyProblem:
        name, axis = self.axis_names[self.empty_axis], self.axes[self.empty_axis]
        room = axis.size + axis.before + axis.after
        span = counted(axis.span, "cell")
        reason = f"the window spans {span}, and {name} has {room} with padding"
        return KeyProblem("filter", reason)

    def meaning(self) -> Keys:
        return super().meaning() | {"pad": self.pad if self.is_same else self.pairs}
