"""Putting other inputs and neighbouring cases to a backend, to learn what it computes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from padcheck.core.case import Case
from padcheck.core.diagnosis import GEOMETRY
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
    """The case on a ramp, with another input shape or other keys. None if that is no case."""
    images, planes, *size = case.x_shape
    layout = batched(case.layout) if batch or channels else case.layout
    shape = shape_in_layout((batch or images, channels or planes, *(size_in or size)), layout)
    own_data = dict.fromkeys(["cotangent", "expect", "observed"])
    try:
        return case.changed(shape=list(shape), layout=layout, **{"input": "ramp"} | own_data | keys)
    except ValueError:
        return None


def with_channels_last(case: Case) -> Case | None:
    """The case on a ramp, in the other layout. None unless its layout has the channels first."""
    if "C" not in case.layout or case.channels_last:
        return None
    return sibling(case.rearranged(f"N{case.axis_names}C"))


def other_inputs(data: Tensors) -> Iterator[Tensors]:
    """Rising and falling data show both ends of each window, and negative data shows padding."""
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
        x = np.broadcast_to(np.float32(plane), self.data.x.shape)
        w = None if self.data.w is None else np.ones_like(self.data.w)
        outcome = self.ask(self.case, self.data._replace(x=x, w=w))
        if outcome.shape != self.shape or outcome.values is None:
            raise Unmeasurable
        bias = 0 if self.data.bias is None else self.data.bias[0]
        return np.asarray(outcome.values[:, 0].astype(float) - bias)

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
