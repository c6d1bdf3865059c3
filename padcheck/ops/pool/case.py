"""The keys of max_pool, avg_pool and lp_pool."""

from __future__ import annotations

from math import prod
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from padcheck.core.fields import Count, FiniteNumber, PerAxis
from padcheck.core.limits import POOL_READS, refuse_above
from padcheck.core.windows import Axis, window_axis
from padcheck.ops.pool.reference import AvgPool, LpPool, MaxPool
from padcheck.ops.window.case import Windowed


class Pooling(Windowed):
    spellings: ClassVar[dict[str, str]] = {
        **Windowed.spellings,
        "ceil_mode": "ceil",
        "count_include_pad": "count_pad",
        "norm_type": "p",
    }

    stride: PerAxis = Field(description="Required, since frameworks' defaults differ.")
    ceil: bool = Field(False, description="Allows a partial last window.")

    @property
    def has_ceil(self) -> bool:
        return self.ceil

    @property
    def rounds_up(self) -> bool:
        """`same` ignores `ceil`."""
        return self.ceil and not self.is_same

    def axis(self, index: int, size: int) -> Axis:
        window = self.filter[index], self.stride[index], self.dilation[index]
        return window_axis(size, *window, self.axis_pad(index), self.ceil)

    def check(self) -> None:
        super().check()
        reads = prod([max(axis.windows, 0) * axis.filter for axis in self.axes])
        refuse_above(POOL_READS, reads * self.padded_planes(), "filter", "it reads {} cells")


class MaxPoolCase(Pooling):
    """Each window's maximum. Padding never wins."""

    op: Literal["max_pool"] = "max_pool"

    def layer(self) -> MaxPool[Axis]:
        return MaxPool(self.axes)


class AvgPoolCase(Pooling):
    """Each window's mean."""

    spellings: ClassVar[dict[str, str]] = {**Pooling.spellings, "divisor_override": "divisor"}
    opt_ins: ClassVar[tuple[str, ...]] = ("divisor",)

    op: Literal["avg_pool"] = "avg_pool"
    count_pad: bool = Field(False, description="Counts declared padding in the divisor.")
    divisor: Count | None = Field(None, description="Divides each sum, in place of a count.")

    def layer(self) -> AvgPool[Axis]:
        return AvgPool(self.axes, self.count_pad, self.divisor)


class LpPoolCase(Pooling):
    """Each window's p-norm."""

    op: Literal["lp_pool"] = "lp_pool"
    p: Annotated[FiniteNumber, Field(ge=0.1, le=100)] = 2.0

    def layer(self) -> LpPool:
        return LpPool(self.axes, self.p)
