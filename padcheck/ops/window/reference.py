"""The layer that convolutions and pools build on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, Self, TypeVar, cast

from padcheck.core.layer import Footprint, Layer
from padcheck.core.windows import AdaptiveAxis, Axis

A = TypeVar("A", bound=Axis | AdaptiveAxis)


@dataclass(frozen=True)
class Sliding(Layer, Generic[A]):
    """Windows that are placed on each axis apart."""

    axes: tuple[A, ...]

    @property
    def size(self) -> tuple[int, ...]:
        return tuple([axis.windows for axis in self.axes])

    @property
    def has_windows(self) -> bool:
        return min(self.size) > 0

    def with_axes(self, axes: tuple[A, ...]) -> Self:
        """As `dataclasses.replace`, which takes longer than most causes' own rules."""
        varied = object.__new__(type(self))
        varied.__dict__.update(self.__dict__, axes=axes)
        return varied

    def shifted(self) -> Iterator[Layer]:
        for index, axis in enumerate(self.axes):
            for moved in axis.shifted():
                axes = (*self.axes[:index], cast(A, moved), *self.axes[index + 1 :])
                yield self.with_axes(axes)

    def footprint(self, axis: int, image: int = 0) -> Footprint:
        return self.axes[axis].footprint()


WindowLayer = Sliding[Axis]
