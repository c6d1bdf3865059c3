"""Holds a guess against what the function gave for data that no guess was fitted to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from padcheck.core.black_box import HIGH, LOW, Guess
from padcheck.core.case import Case
from padcheck.core.cause import Overrun
from padcheck.core.chain import with_step_varied
from padcheck.core.errors import BadInput
from padcheck.core.layer import Answer, Array, Layer
from padcheck.core.outcome import Outcome
from padcheck.core.verdict import differing
from padcheck.drivers.identify.views import View
from padcheck.formats.cases.load import case_from_keys
from padcheck.ops.registry import build_case, op_of

FEWEST_CELLS = 256
"""Data for a small shape is drawn again until it has this many, since a few could fit by luck."""


class Sample(NamedTuple):
    x: Array
    y: Array
    """Both as the function has them."""


def fresh_inputs(shape: tuple[int, ...], whole: bool) -> Iterator[Array]:
    """Signs show padding and rectifiers, and very large and small values clipping and offsets."""
    generator = np.random.default_rng(12)
    for _ in range(min(-(-FEWEST_CELLS // int(np.prod(shape))), 8)):
        kinds: list[Array]
        if whole:
            kinds = [generator.integers(LOW, HIGH, shape) for _ in range(3)]
        else:
            kinds = [
                generator.normal(0, 3, shape),
                generator.uniform(0, 255, shape),
                generator.uniform(-9, -1, shape),
                generator.normal(0, 1e5, shape),
                generator.uniform(0, 1e-2, shape),
            ]
        yield from (kind.astype(np.float32) for kind in kinds)
    if not whole:
        # Random data seldom puts a large window's maximum in its first or its last cell.
        rising = np.linspace(2, 200, int(np.prod(shape)), dtype=np.float32)
        rising[-1] *= 2
        yield from (each.reshape(shape).copy() for each in (rising, rising[::-1]))


def case_of(guess: Guess, view: View, name: str) -> Case | None:
    """None if the guess is no case, or gives another shape."""
    top = {"name": name, "shape": list(view.shape), "layout": view.layout}
    try:
        if len(guess.steps) == 1:
            case = build_case(top | guess.steps[0])
        else:
            case = case_from_keys(top | {"steps": guess.steps})
    except (ValueError, BadInput):
        return None
    return case if case.y_shape == view.box.y_shape else None


def changes_nothing(case: Case) -> bool:
    if case.x_shape != case.y_shape:
        return False
    data = case.tensors()
    return np.array_equal(case.layer().forward(data), data.x)


def _answer(case: Case, layer: Layer, sample: Sample) -> Answer:
    return Answer(layer, case.tensors_with(case.input_channels_first(sample.x)))


def errors(case: Case, layer: Layer, view: View, sample: Sample) -> Array:
    expected, got = _answer(case, layer, sample).values, view.restore(sample.y)
    same = (expected == got) | (np.isnan(expected) & np.isnan(got))
    return np.where(same, 0, np.nan_to_num(abs(expected - got), nan=np.inf))


def reproduces(case: Case, layer: Layer, view: View, samples: Sequence[Sample]) -> bool:
    """By the tolerance that judges a backend. A cell that no data defines proves nothing."""
    never_defined = np.array(True)
    for sample in samples:
        answer = _answer(case, layer, sample)
        if differing(answer, Outcome.of(view.restore(sample.y))) is not None:
            return False
        if never_defined.any():
            never_defined = never_defined & answer.undefined
    return not never_defined.any()


def variants(case: Case) -> Iterator[tuple[str, str, Layer]]:
    """The case under each named cause that changes only values: its id, sentence and layer."""
    for index, step in enumerate(case.chain):
        for cause in op_of(step).value_causes:
            with suppress(Overrun):
                for variant in cause.rule(step, step.layer()):
                    layer: Layer | None = variant.layer
                    if case.is_chain:
                        layer = with_step_varied(case.chain, index, variant.layer)
                    if layer is not None and layer.size == case.y_shape[2:]:
                        yield cause.id, variant.sentence, layer
