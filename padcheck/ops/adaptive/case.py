"""The keys of adaptive_max_pool and adaptive_avg_pool."""

from __future__ import annotations

from math import prod
from typing import ClassVar, Literal

from pydantic import Field

from padcheck.core.case import Case
from padcheck.core.fields import PerAxis
from padcheck.core.limits import FILTER_CELLS, refuse_above
from padcheck.core.windows import AdaptiveAxis, ceil_div
from padcheck.ops.pool.reference import AvgPool, MaxPool


class AdaptivePooling(Case):
    spellings: ClassVar[dict[str, str]] = {**Case.spellings, "output_size": "size"}
    axis_keys: ClassVar[dict[str, object]] = {"size": 1}

    size: PerAxis = Field(description="The output's spatial size.")

    @property
    def axes(self) -> tuple[AdaptiveAxis, ...]:
        sizes = enumerate(zip(self.x_shape[2:], self.size, strict=True), 1)
        return tuple(AdaptiveAxis(n, windows, self.rank - place) for place, (n, windows) in sizes)

    def check(self) -> None:
        cells = prod(ceil_div(axis.size, axis.windows) for axis in self.axes)
        refuse_above(FILTER_CELLS, cells, "size", "a window has {} cells")
        super().check()


class AdaptiveMaxPoolCase(AdaptivePooling):
    """The maxima of `size` windows that together cover the input."""

    op: Literal["adaptive_max_pool"] = "adaptive_max_pool"

    def layer(self) -> MaxPool[AdaptiveAxis]:
        return MaxPool(self.axes)


class AdaptiveAvgPoolCase(AdaptivePooling):
    """The means of `size` windows that together cover the input."""

    op: Literal["adaptive_avg_pool"] = "adaptive_avg_pool"

    def layer(self) -> AvgPool[AdaptiveAxis]:
        return AvgPool(self.axes)
