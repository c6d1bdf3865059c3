"""The quick bounds that spare a sweep the tolerance never disagree with it."""

from collections import Counter
from math import inf

import numpy as np
import pytest

from padcheck.core.layer import ROUNDOFF, Answer
from padcheck.core.outcome import Outcome
from padcheck.core.ranges import Ranges
from padcheck.core.verdict import judge, plainly_differs, plainly_matches
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.engine.diagnosis.readings import readings


@pytest.mark.parametrize("op", ["resize", "crop_and_resize"])
def test_each_tolerance_lies_between_the_bounds_for_every_cause(op):
    space, bounded = Space(Ranges(op=(op,))), Counter()
    for number, stream in enumerate(space.streams):
        for case in space.cases(Chunk(number, 0, 72 if stream.seats else 24)):
            data = case.tensors()
            layers = [case.layer(), *[each.layer for each in readings(case)]]
            for layer in (each for each in layers if min(each.size) > 0):
                if case.grad and layer.size != case.y_shape[2:]:
                    continue
                if (answer := Answer(layer, data, case.grad)).most_tolerance < inf:
                    undefined, tolerance = layer.slack(data, case.grad)
                    assert (answer.undefined == undefined).all()
                    if not case.grad:
                        assert (layer.least_rounding(data) <= tolerance).all()
                        assert layer.rounding_floor(answer.spread.least) <= tolerance.min()
                    widest = tolerance + ROUNDOFF * np.nan_to_num(abs(answer.values))
                    assert widest.max() <= answer.most_tolerance
                    bounded[case.grad] += 1
    assert bounded[None] > 100
    assert bounded["input"] > 50 or op != "resize"


def is_right_by_the_whole_tolerance(answer, got):
    undefined, tolerance = answer.layer.slack(answer.data, None)
    allowed = tolerance + ROUNDOFF * abs(answer.values)
    return bool(((abs(got - answer.values) <= allowed) | undefined).all())


@pytest.mark.parametrize("op", ["resize", "crop_and_resize"])
def test_the_quick_verdicts_are_those_of_the_whole_tolerance(op):
    space, generator, seen = Space(Ranges(op=(op,))), np.random.default_rng(0), set()
    for number, stream in enumerate(space.streams):
        for case in space.cases(Chunk(number, 0, 36 if stream.seats else 12)):
            if case.grad or (answer := case.answer(case.tensors())) is None:
                continue
            for error in 10.0 ** np.arange(-7, 1):
                got = answer.values.copy()
                got.flat[generator.integers(got.size)] += error
                is_right = is_right_by_the_whole_tolerance(answer, got)
                near = plainly_matches(answer, Outcome.of(got))
                far = plainly_differs(answer, Outcome.of(got))
                assert not (far if is_right else near)
                assert judge(answer, Outcome.of(got)) == ("ok" if is_right else "value")
                seen.add((near, far))
    assert seen == {(True, False), (False, False), (False, True)}
