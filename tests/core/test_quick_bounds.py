"""The quick bounds that spare a sweep the tolerance never disagree with it."""

from math import inf

import numpy as np
import pytest

from padcheck.core.layer import ROUNDOFF, Answer
from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.engine.diagnosis.readings import readings


@pytest.mark.parametrize("op", ["resize", "crop_and_resize"])
def test_each_tolerance_lies_between_the_bounds_for_every_cause(op):
    space, bounded = Space(Ranges(op=(op,))), 0
    for number, stream in enumerate(space.streams):
        for case in space.cases(Chunk(number, 0, 72 if stream.seats else 24)):
            data = case.tensors()
            layers = [case.layer(), *[each.layer for each in readings(case)]]
            for layer in (each for each in layers if min(each.size) > 0 and not case.grad):
                if (answer := Answer(layer, data)).most_tolerance < inf:
                    undefined, tolerance = layer.slack(data, None)
                    assert (answer.undefined == undefined).all()
                    assert (layer.least_rounding(data) <= tolerance).all()
                    widest = tolerance + ROUNDOFF * np.nan_to_num(abs(answer.values))
                    assert widest.max() <= answer.most_tolerance
                    bounded += 1
    assert bounded > 100
