"""Every reading of a case that the named causes give, and whether one reproduces an outcome."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from math import prod
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.cause import CAUSES, Cause, Overrun
from padcheck.core.layer import Answer, Layer, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.verdict import differing
from padcheck.ops.conv_transpose import causes as transposed_causes
from padcheck.ops.crop import causes as sampling_causes
from padcheck.ops.pool import causes as pool_causes
from padcheck.ops.pool import gradient_causes
from padcheck.ops.resize import rule_causes as resize_causes
from padcheck.ops.resize import weight_causes as resize_weight_causes
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.unpool import causes as unpool_causes
from padcheck.ops.window import count_causes, placement_causes, same_causes
from padcheck.ops.window.case import Windowed

_MOVING_WINDOWS = (same_causes, count_causes, placement_causes, transposed_causes)
_MODULES = (
    *_MOVING_WINDOWS,
    pool_causes,
    unpool_causes,
    sampling_causes,
    resize_causes,
    resize_weight_causes,
    gradient_causes,
)
_ORDER = [module.__name__ for module in _MODULES]
MOST_PAIRS = 400
LARGEST_EMPTY_RESIZE = 2**16
"""In cells. No other limit applies to a resize that has no output."""


class Reading(NamedTuple):
    causes: tuple[str, ...]
    """One id, or two where both rules are changed at once."""
    layer: Layer
    sentence: str
    partial: bool = False
    control: tuple[int, ...] | None = None
    detail: str = ""

    @property
    def has_output(self) -> bool:
        return min(self.layer.size) > 0

    def answer(self, case: Case, data: Tensors) -> Answer | None:
        """None where the reading predicts no values."""
        if not self.has_output or (case.grad and self.layer.size != case.y_shape[2:]):
            return None
        try:
            answer = Answer(self.layer, data, case.grad)
            answer.undefined  # noqa: B018  # This too can overrun.
        except Overrun:
            return None
        return answer

    def reproduces(self, case: Case, data: Tensors, outcome: Outcome) -> Answer | None:
        """The reading's answer, if the outcome is that answer."""
        if outcome.shape is None or (not case.grad and outcome.shape[2:] != self.layer.size):
            return None
        answer = self.answer(case, data)
        if answer is None or answer.values.shape != outcome.shape or answer.undefined.all():
            return None
        return answer if differing(answer, outcome) is None else None

    def predicts_nothing_like(self, outcome: Outcome) -> bool:
        """Whether the reading has no output, and the backend refused or returned no cells."""
        empty = outcome.status == "error" or (outcome.shape is not None and not prod(outcome.shape))
        return empty and not self.has_output


@cache
def causes_for(op: str) -> list[Cause]:
    causes = [cause for cause in CAUSES if op in cause.ops]
    return sorted(causes, key=lambda cause: _ORDER.index(cause.rule.__module__))


def _has_layer(case: Case) -> bool:
    """A case with no output has one only where another rule could give it an output."""
    if isinstance(case, ResizeCase) and not case.has_output:
        lengths = [axis.size * axis.scale for axis in case.axes]
        return 2 * min(lengths) >= 1 and prod(lengths) <= LARGEST_EMPTY_RESIZE
    return case.has_output or isinstance(case, Windowed)


def readings(case: Case, sizes_only: bool = False) -> Iterator[Reading]:
    """With one rule changed. `sizes_only` skips the rules that can't change the output's size."""
    layer = case.layer() if _has_layer(case) else None
    seen = set()
    for cause in causes_for(case.op) if layer else ():
        if sizes_only and cause.rule.__module__ not in _ORDER[: len(_MOVING_WINDOWS)]:
            continue
        for variant in cause.rule(case, layer):
            if (cause.id, variant.layer) not in seen:
                seen.add((cause.id, variant.layer))
                yield Reading((cause.id,), *variant)


def paired_readings(case: Case, singles: Iterable[Reading]) -> Iterator[Reading]:
    """With two rules changed. A rule that moves windows comes first, so the second sees that."""
    causes = causes_for(case.op)
    order = [cause.id for cause in causes]
    # Crop's rules start from the case's boxes, so one can't build on another.
    plain_layer = type(case.layer()) if case.op != "crop_and_resize" else None
    for first in singles:
        if type(first.layer) is plain_layer and not first.partial:
            later = causes[order.index(first.causes[0]) :]
            for second in (cause for cause in later if cause.id not in first.causes):
                for layer, sentence, partial, *_ in second.rule(case, first.layer):
                    both = f"{first.sentence}; also, {sentence}"
                    yield Reading((*first.causes, second.id), layer, both, partial)


def readings_named(case: Case, wanted: Collection[tuple[str, ...]]) -> Iterator[Reading]:
    """The readings of just these causes and pairs of causes."""
    singles = list(readings(case))
    starts = {causes[:1] for causes in wanted if len(causes) > 1}
    firsts = [single for single in singles if single.causes in starts]
    pairs = paired_readings(case, firsts) if firsts else ()
    return (reading for reading in (*singles, *pairs) if reading.causes in wanted)
