"""Putting other inputs and neighbouring cases to a backend, to learn what it computes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.diagnosis import GEOMETRY
from padcheck.core.dtypes import INTEGERS, rounded_to
from padcheck.core.grid import CODES, LARGEST_WEIGHT, Grid
from padcheck.core.layer import Array, Layer, Tensors
from padcheck.core.layout import batched, shape_in_layout
from padcheck.core.outcome import Outcome
from padcheck.core.reading import Off, Reading

Changes = dict[str, Any]
"""Arguments of `sibling`."""
Ask = Callable[[Case, Tensors], Outcome]
"""Runs a case, on the given data, on the backend under diagnosis."""


@dataclass(frozen=True)
class AskingAtOnce:
    """An `Ask` for a backend on which several cases in one call cost little more than one."""

    one: Ask
    several: Callable[[Sequence[tuple[Case, Tensors]]], list[Outcome]]

    def __call__(self, case: Case, data: Tensors) -> Outcome:
        return self.one(case, data)


def sibling(
    case: Case,
    size_in: Sequence[int] | None = None,
    batch: int | None = None,
    channels: int | None = None,
    **keys: Any,
) -> Case | None:
    """The case on a ramp, with another input shape or other keys. None if that is no case.

    An integer type would cut a ramp off flat, so there it is on scattered data.
    """
    images, planes, *size = case.x_shape
    layout = batched(case.layout) if batch or channels else case.layout
    shape = shape_in_layout((batch or images, channels or planes, *(size_in or size)), layout)
    own_data: Changes = dict.fromkeys(["cotangent", "expect", "observed"])
    own_data["input"] = None if case.dtype in INTEGERS else "ramp"
    try:
        return case.changed(shape=list(shape), layout=layout, **own_data | keys)
    except ValueError:
        return None


def with_channels_last(case: Case) -> Case | None:
    """The case on a ramp, in the other layout. None unless its layout has the channels first."""
    if "C" not in case.layout or case.channels_last:
        return None
    return sibling(case.rearranged(f"N{case.axis_names}C"))


def other_inputs(data: Tensors, case: Case | None = None) -> Iterator[Tensors]:
    """Rising and falling data show both ends of each window, and negative data shows padding.

    With a case, they are numbers that its type holds.
    """
    kind = case.number_type if case else None
    if kind is None:
        return _other_floats(data)
    others = _other_integers(data, kind) if isinstance(kind, Grid) else _other_floats(data)
    return (rounded_to(kind, each) for each in others)


def _other_integers(data: Tensors, grid: Grid) -> Iterator[Tensors]:
    """They use the whole range, so that a step is small beside them."""
    generator, shape = np.random.default_rng(0), data.x.shape
    scattered = grid.real(generator.integers(*CODES[grid.name], shape, endpoint=True))
    shares = np.linspace(0.1, 1, data.x.size + 1)[1:].reshape(shape)
    # Where the type has no numbers of one sign, the other's run backwards.
    rising = shares * grid.highest if grid.highest else (1.1 - shares) * grid.lowest
    falling = shares * grid.lowest if grid.lowest else (1.1 - shares) * grid.highest
    for x in (scattered, rising, falling):
        w = data.w
        if w is not None:
            sizes = generator.integers(LARGEST_WEIGHT // 8, LARGEST_WEIGHT, w.shape)
            w = np.asarray(generator.choice([-1, 1], w.shape) * sizes, np.float32)
        yield data._replace(x=x, w=w)


def _other_floats(data: Tensors) -> Iterator[Tensors]:
    generator = np.random.default_rng(0)

    def scattered(like: Array | None) -> Array | None:
        if like is None:
            return None
        signs = generator.choice([-1, 1], like.shape)
        return np.asarray(signs * generator.uniform(1, 9, like.shape), np.float32)

    rising = np.linspace(1, 9, data.x.size + 1, dtype=np.float32)[1:].reshape(data.x.shape)
    for x in (scattered(data.x), rising, -rising):
        assert x is not None
        yield Tensors(x, scattered(data.w), data.bias, scattered(data.dy))


class Combining(NamedTuple):
    """How an output cell is made of the cells that it reads. By default, as a weighted sum."""

    is_maximum: bool = False
    power: float | None = None
    """For the root of a sum of magnitudes' powers."""


class Unmeasurable(Exception):
    pass


class Prober:
    def __init__(self, case: Case, data: Tensors, shape: tuple[int, ...], ask: Ask) -> None:
        self.case, self.data, self.shape, self.ask = case, data, shape, ask

    def run(self, plane: Array | float) -> Array:
        """The first channel of the output, when every input plane is `plane`."""
        gain = self._gain(plane)
        x = np.broadcast_to(np.float32(plane * gain), self.data.x.shape)
        w = None if self.data.w is None else np.ones_like(self.data.w)
        data = self.data._replace(x=x, w=w)
        if isinstance(kind := self.case.number_type, Grid):
            data = rounded_to(kind, data)
        outcome = self.ask(self.case, data)
        if outcome.shape != self.shape or outcome.values is None:
            raise Unmeasurable
        bias = 0 if data.bias is None else data.bias[0]
        return np.asarray((outcome.values[:, 0].astype(float) - bias) / gain)

    def _gain(self, plane: Array | float) -> float:
        """In an integer type, a probe is magnified to as many steps as it can have."""
        if not isinstance(grid := self.case.number_type, Grid):
            return 1.0
        if (room := grid.highest / grid.scale / np.max(plane)) < 1:
            raise Unmeasurable
        return float(grid.scale * 2 ** np.floor(np.log2(room)))

    @property
    def resolution(self) -> float:
        """How far the type's rounding can move a result of `run(1)` that is at most 1."""
        if (kind := self.case.number_type) is None:
            return 0.0
        return kind.scale / self._gain(1) if isinstance(kind, Grid) else 4 * kind.roundoff

    def positions(self, axis: int) -> Array:
        """A plane whose cells hold their position on one axis, counted from 1."""
        size = self.data.x.shape[2 + axis]
        return np.arange(1.0, size + 1).reshape(-1, *[1] * (self.case.rank - axis - 1))


def along_axis(values: Array, axis: int) -> Array:
    """One value for each output on an axis: the first that is known, over the other axes."""
    rows = np.moveaxis(values, axis, 0).reshape(values.shape[axis], -1)
    return np.asarray(rows[np.arange(len(rows)), np.isfinite(rows).argmax(1)])


def guessed(layer: Layer, changes: Sequence[str], off: Iterable[Off] = ()) -> Iterator[Reading]:
    """As `measured`, for a geometry that only recorded numbers vouch for."""
    if changes:
        yield Reading((GEOMETRY,), layer, " and ".join(changes), off=tuple(off))


def measured(layer: Layer, changes: Sequence[str], off: Iterable[Off] = ()) -> Iterator[Reading]:
    """A reading, unless the measurement found nothing wrong."""
    if changes:
        yield Reading((GEOMETRY,), layer, f"measured: {'; '.join(changes)}", off=tuple(off))
