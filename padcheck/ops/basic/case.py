"""The cases of the ops that only ports use. padcheck makes them, so they are never checked."""

from __future__ import annotations

from typing import Any, ClassVar, Literal

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layout import input_keys
from padcheck.core.program import Source, Step
from padcheck.core.sampling import Resample, Taps
from padcheck.ops.basic.reference import Elementwise, Operation


class PortStep(Case):
    is_port_step: ClassVar[bool] = True
    takes_any_layout: ClassVar[bool] = True

    @classmethod
    def on(cls, source: Source, *others: Source, **keys: Any) -> Step:
        keys |= input_keys(source.shape, source.layout)
        return Step(cls.model_construct(**keys), (source, *others))


class Slice(PortStep):
    axis_keys: ClassVar[dict[str, object]] = {"parts": slice(None)}

    op: Literal["strided_slice"] = "strided_slice"
    parts: tuple[Any, ...]
    """A slice for each spatial axis."""

    def layer(self) -> Resample:
        cut = zip(self.x_shape[2:], self.parts, strict=True)
        return Resample(tuple(Taps.copying(size, np.arange(size)[part]) for size, part in cut))


class Gather(PortStep):
    op: Literal["gather"] = "gather"
    axis: str
    """D, H or W."""
    cells: tuple[int, ...]

    def layer(self) -> Resample:
        return Resample(
            tuple(
                Taps.copying(size, np.array(self.cells) if name == self.axis else np.arange(size))
                for name, size in zip(self.axis_names, self.x_shape[2:], strict=True)
            )
        )


class Arithmetic(PortStep):
    """Cell by cell. The second operand is `number`, `numbers`, or else the step's second input."""

    op: Literal["arithmetic"] = "arithmetic"
    operation: Operation
    number: float | None = None
    axis: str = ""
    numbers: tuple[float, ...] = ()
    """One for each cell of `axis`."""

    @property
    def numbers_shape(self) -> list[int]:
        """In the case's layout, so that `numbers` broadcast over the other axes."""
        return [len(self.numbers) if name == self.axis else 1 for name in self.layout]

    def layer(self) -> Elementwise:
        if self.numbers:
            numbers = np.reshape(self.numbers, self.numbers_shape)
            return Elementwise(self.x_shape[2:], self.operation, self.input_channels_first(numbers))
        return Elementwise(self.x_shape[2:], self.operation, self.number)
