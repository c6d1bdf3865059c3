"""Causes in the indices that the pool hands to the unpool."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, wraps
from math import prod
from typing import Any

import numpy as np

from padcheck.core.case import Case
from padcheck.core.cause import Cause, Overrun, Variant, cause
from padcheck.core.layer import FLOAT32_MAX, Array, Grad, Tensors
from padcheck.core.probing import Changes
from padcheck.core.refusal import Other, Refusal, built
from padcheck.core.windows import Axis, reads
from padcheck.ops.pool.refusals import misread_padding_refused
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.ops.unpool.causes import MissizedUnpool
from padcheck.ops.unpool.reference import PoolUnpool


def _restored_size(case: PoolUnpoolCase, axes: tuple[Axis, ...]) -> tuple[int, ...]:
    """The unpool goes by its own settings, whatever windows the pool had."""
    if case.pass_size:
        return case.x_shape[2:]
    pairs = zip(case.axes, axes, strict=True)
    return tuple(own._replace(windows=pooled.windows).covered_size for own, pooled in pairs)


@dataclass(frozen=True)
class EmptyWindowsWritten(MissizedUnpool):
    """A window with no cell keeps the lowest float and index 0, and the unpool writes that."""

    in_each_plane: bool = False

    def forward(self, data: Tensors) -> Array:
        y = super().forward(data)
        planes = (slice(None),) * 2 if self.in_each_plane else (0, 0)
        y[(*planes, *[0] * len(self.axes))] = -FLOAT32_MAX
        return y

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        return self._moved(self.holders(data.x, self.winners(data.x) > 1))

    def most_rounding(self, peak: float) -> float:
        return super().most_rounding(FLOAT32_MAX)


def _unpooled(case: PoolUnpoolCase, pooled: Variant) -> Iterator[Variant]:
    """What an unpool that is itself right makes of a pool with the wrong windows."""
    assert isinstance(pooled.layer, PoolUnpool)
    axes, size = pooled.layer.axes, _restored_size(case, pooled.layer.axes)
    if min(*size, *[axis.windows for axis in axes]) < 1:
        return
    sentence = pooled.sentence
    if size != case.x_shape[2:]:
        sentence += f", from which the unpool works out a size of {'×'.join(map(str, size))}"
    if pooled.layer.has_empty_window():
        sentence += ", and the -3.4e38 of a window with no cell is written to the first cell"
        for written in (
            EmptyWindowsWritten(axes, "tensor", size),
            EmptyWindowsWritten(axes, "plane", size, in_each_plane=True),
        ):
            yield pooled._replace(layer=written, sentence=sentence)
    elif size != case.x_shape[2:]:
        for indexed in ("tensor", "plane"):
            yield pooled._replace(layer=MissizedUnpool(axes, indexed, size), sentence=sentence)


def inherited(of_pool: Cause[Any, Any]) -> Cause[Any, Any]:
    """A pool's cause, with what follows from it in the unpool."""

    @wraps(of_pool.rule)
    def rule(case: PoolUnpoolCase, layer: PoolUnpool) -> Iterator[Variant]:
        for variant in of_pool.rule(case, layer):
            yield variant
            assert isinstance(variant.layer, PoolUnpool)
            pairs = zip(variant.layer.axes, case.axes, strict=True)
            # With the right number of windows, a wrong size is the unpool's own doing.
            recounted = any(varied.windows != own.windows for varied, own in pairs)
            if recounted and case.has_output and not case.grad:
                yield from _unpooled(case, variant)

    return Cause(of_pool.id, rule)


@dataclass(frozen=True)
class MisindexedUnpool(MissizedUnpool):
    """A winner's place in its window is unravelled by the pooled size, and no plane is counted."""

    padding: tuple[int, ...] = ()
    """What is taken off an index on each axis."""

    def _indices(self, x: Array) -> Array:
        maxima = self.maxima(x)
        places = np.zeros(maxima.shape, int)
        starts, filter = np.indices(maxima.shape[2:]), [axis.filter for axis in self.axes]
        # Backward, so that the first of equal cells wins.
        for place, windows, cells in reversed(list(reads(self.axes))):
            places[windows][x[cells] == maxima[windows]] = np.ravel_multi_index(place, filter)
        indices, step = np.zeros(maxima.shape, int), 1
        for index, axis in reversed(list(enumerate(self.axes))):
            places, offset = np.divmod(places, axis.windows) if index else (places, places)
            indices += (starts[index] + offset - self.padding[index]) * step
            step *= axis.size
        return indices

    def forward(self, data: Tensors) -> Array:
        y, indices = np.zeros((*data.x.shape[:2], *self.size)), self._indices(data.x)
        if indices.min() < 0 or indices.max() >= y.size:
            raise Overrun
        y.flat[indices.ravel()] = self.maxima(data.x).ravel()
        return y

    def undefined(self, data: Tensors, grad: Grad) -> Array | bool:
        return False

    def magnitude(self, data: Tensors, grad: Grad) -> Array:
        return np.zeros((*data.x.shape[:2], *self.size))


@cause("pool-indices-misplaced")
def pool_indices_misplaced(case: PoolUnpoolCase, layer: PoolUnpool) -> Iterator[Variant]:
    if case.is_strided or case.is_dilated or case.grad or not layer.has_windows:
        return
    padding = tuple(axis.before for axis in case.axes)
    faults = {
        "place a maximum in its window by the pooled size, not the filter's": any(
            axis.windows != axis.filter for axis in layer.axes[1:]
        ),
        "leave out the image and the channel": prod(case.x_shape[:2]) > 1,
        "allow for padding that isn't there": padding != tuple(a.before for a in layer.axes),
    }
    if shown := [fault for fault, shows in faults.items() if shows]:
        sentence = f"with a stride of 1, the pool's indices {', and '.join(shown)}"
        size = _restored_size(case, layer.axes)
        yield Variant(MisindexedUnpool(layer.axes, guess=size, padding=padding), sentence)


def misplaced_indices_refused(case: PoolUnpoolCase) -> Iterator[Refusal]:
    if case.is_strided or case.is_dilated or case.rank == 1 or not case.has_output:
        return
    sentence = (
        "with a stride of 1, the pool's indices place a maximum in its window by the pooled size, "
        "not the filter's, and an index falls outside"
    )
    plain: Changes = {"filter": 3, "pad": 0, "ceil": None, "pass_size": True}
    # Five cells give three windows, so there the pooled size is the filter's.
    unlike, alike = (plain | {"size_in": [cells] * case.rank} for cells in (3, 5))
    accepted: list[Other] = [case.pool_alone, alike, unlike | {"stride": 2}]
    yield Refusal(pool_indices_misplaced.id, sentence, [unlike], accepted)


def pool_with_misread_padding_refused(case: PoolUnpoolCase) -> Iterator[Refusal]:
    """Tried on the pool alone, since the unpool may refuse the other cases for its own reasons."""
    if case.rank != 2 or not (case.is_padded and case.has_output):
        return

    def on_pool(other: Other) -> Case | None:
        return built(case.pool_alone(), other)

    for refusal in misread_padding_refused(case):
        refused, accepted = (
            [partial(on_pool, other) for other in side]
            for side in (refusal.refused, refusal.accepted)
        )
        yield refusal._replace(refused=refused, accepted=accepted)
