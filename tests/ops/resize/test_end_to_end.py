"""Rows that are judged together get the answers and verdicts that they would get alone."""

import random

import numpy as np
import pytest
from helpers import case

from padcheck.core.outcome import Outcome
from padcheck.core.ranges import Ranges
from padcheck.core.verdict import judge
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.ops.registry import OPS
from padcheck.ops.resize.end_to_end import joined_taps

ROWS_OF_A_STREAM = 250


def one_axis_cases(op):
    space = Space(Ranges(op=(op,), mixed=False))
    for number, stream in enumerate(space.streams):
        cases = list(space.cases(Chunk(number, 0, ROWS_OF_A_STREAM * stream.twins)))
        yield from random.Random(0).sample(cases, ROWS_OF_A_STREAM)


def test_joined_taps_are_each_axis_own():
    alike = {}
    for made in one_axis_cases("resize"):
        for index, axis in enumerate(made.axes):
            rules = axis.method, axis.nearest, axis.cubic_a, axis.exclude_outside, axis.width
            assert made.sampling(index)[0] == axis
            alike.setdefault(rules, []).append(made.sampling(index))
    assert len(alike) > 20
    for rows in alike.values():
        axes, spacings = zip(*rows, strict=True)
        joined = joined_taps(axes, spacings, np.array([axis.outputs for axis in axes]))
        firsts = np.cumsum([0, *[axis.size for axis in axes[:-1]]])
        cells = [axis.taps().cells + first for axis, first in zip(axes, firsts, strict=True)]
        assert np.array_equal(joined.cells, np.concatenate(cells))
        assert np.array_equal(joined.weights, np.concatenate([a.taps().weights for a in axes]))


@pytest.mark.parametrize("op", ["resize", "crop_and_resize"])
def test_just_the_rows_below_their_own_layers_floor_are_plainly_right(op):
    generator, runs, below = random.Random(0), [], set()
    for number, made in enumerate(one_axis_cases(op)):
        answer = made.answer(data := made.tensors())
        floor = answer.layer.rounding_floor(answer.spread.least)
        share, got = generator.choice([0, 0.99, -0.99, 1.01, -1.01, np.nan]), answer.values.copy()
        got.flat[generator.randrange(got.size)] += share * (floor or 1e-9)
        runs.append((made, data, Outcome.of(got)))
        if share == 0 or (floor and abs(share) < 1):
            below.add(number)
            assert (abs(got - answer.values) <= answer.tolerance).all()
    right = OPS[op].plainly_right(runs)
    assert right <= below
    assert len(right) > 0.9 * len(below) > 50  # The others might hide a shift.


def test_a_shift_that_fits_the_tolerance_is_left_to_the_judge():
    made = case("resize", [200], size=150, method="linear", input=[1e5 + n for n in range(200)])
    answer = made.answer(data := made.tensors())
    late = next(answer.layer.shifted()).forward(data)
    assert abs(late - answer.values).max() < answer.layer.rounding_floor(answer.spread.least)
    runs = [(made, data, Outcome.of(got)) for got in (late, answer.values)]
    assert OPS["resize"].plainly_right(runs) == {1}
    assert judge(answer, Outcome.of(late)) == "value"


@pytest.mark.parametrize(
    ("op", "shape", "keys"),
    [
        ("resize", [3, 4], {"size": [3, 6], "method": "linear"}),
        ("resize", [4], {"scale": 1.6, "method": "linear"}),
        ("resize", [4], {"size": 6, "method": "lanczos3"}),
        ("resize", [4], {"size": 4, "method": "linear", "grad": "input"}),
        ("resize", [2], {"size": 3, "method": "linear", "input": [1, np.inf]}),
        ("crop_and_resize", [1, 4], {"size": [1, 3], "boxes": [0, 0, 1, 1.5]}),
        ("crop_and_resize", [1, 4], {"size": [1, 1], "boxes": [[0, 0, 1, 1]] * 2}),
        ("crop_and_resize", [1, 4], {"size": [1, 3], "boxes": [0, 1e-300, 1, 1]}),
    ],
)
def test_other_cases_are_left_to_the_judge(op, shape, keys):
    made = case(op, shape, **keys)
    data = made.tensors()
    assert OPS[op].plainly_right([(made, data, Outcome.of(made.answer(data).values))]) == set()
