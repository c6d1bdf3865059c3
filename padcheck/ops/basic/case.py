"""The cases of the ops that only ports use. padcheck makes them, so they are never checked."""

from __future__ import annotations

from typing import Any, ClassVar, Literal, Self

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layout import input_keys
from padcheck.core.program import Source, Step
from padcheck.core.sampling import Resample, Taps
from padcheck.ops.basic.formulas import MARKED, Formula, evaluated
from padcheck.ops.basic.reference import Elementwise, MaximumOfTaps, Operation


class PortStep(Case):
    is_port_step: ClassVar[bool] = True
    takes_any_layout: ClassVar[bool] = True

    @property
    def computes(self) -> bool:
        """Whether it makes new numbers, which an integer type would have to round."""
        return False

    @property
    def reads_shape(self) -> bool:
        """Whether it has formulas, whose lengths are those of the whole port's input."""
        return bool(MARKED.search(repr(self.field_values())))

    @classmethod
    def on(cls, source: Source, *others: Source, **keys: Any) -> Step:
        keys |= input_keys(source.shape, source.layout)
        return Step(cls.model_construct(**keys), (source, *others))


class NativeStep(PortStep):
    """Mixed into an op's case, to give its adapters formulas where they would print a size."""

    takes_any_layout: ClassVar[bool] = False

    @property
    def reads_shape(self) -> bool:
        return True

    @classmethod
    def like(cls, case: Case, **keys: Any) -> Self:
        values = case.field_values() | keys
        return cls.unvalidated(values, set(case.model_fields_set))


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


class Sampling(PortStep):
    """Reads one axis at cells that a formula gives."""

    op: Literal["sampling"] = "sampling"
    axis: str
    cells: Formula
    """One for each output, or a row of them if `folds` is set."""
    folds: Literal["sum", "max"] | None = None
    factors: Formula | None = None
    """The weight of each of the cells."""

    @property
    def computes(self) -> bool:
        return self.folds == "sum"

    @property
    def axis_index(self) -> int:
        return self.layout.index(self.axis)

    @property
    def later_axes(self) -> int:
        return len(self.layout) - self.axis_index - 1

    def layer(self) -> Resample:
        lengths = dict(zip(self.axis_names, self.x_shape[2:], strict=True))
        taps = {name: Taps.copying(size, np.arange(size)) for name, size in lengths.items()}
        cells = evaluated(self.cells, lengths)
        cells = cells.reshape(len(cells), -1)
        weights = evaluated(self.factors, lengths) if self.factors else np.ones(cells.shape)
        taps[self.axis] = Taps(lengths[self.axis], cells, weights)
        return (MaximumOfTaps if self.folds == "max" else Resample)(tuple(taps.values()))


class Arithmetic(PortStep):
    """Cell by cell. The second operand is `number`, `numbers`, or else the step's second input."""

    op: Literal["arithmetic"] = "arithmetic"
    operation: Operation
    number: float | None = None
    axis: str = ""
    numbers: tuple[float, ...] = ()
    """One for each cell of `axis`."""

    @property
    def computes(self) -> bool:
        return self.operation != "maximum" and (self.operation, self.number) != ("multiply", 1)

    @property
    def numbers_shape(self) -> list[int]:
        """In the case's layout, so that `numbers` broadcast over the other axes."""
        return [len(self.numbers) if name == self.axis else 1 for name in self.layout]

    def layer(self) -> Elementwise:
        if self.numbers:
            numbers = np.reshape(self.numbers, self.numbers_shape)
            return Elementwise(self.x_shape[2:], self.operation, self.input_channels_first(numbers))
        return Elementwise(self.x_shape[2:], self.operation, self.number)
