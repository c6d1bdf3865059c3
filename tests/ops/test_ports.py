"""A port is a program, so the reference can run it: every recipe must give its case's answer."""

import numpy as np
import pytest
from helpers import case

from padcheck.core.layer import Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.program import Step, every_step
from padcheck.core.verdict import judge
from padcheck.ops.registry import op_of

WINDOW = {"filter": [3, 2], "stride": 2, "pad": [[1, 0], [0, 1]]}


def result_of(program, data):
    results = {}
    for step in every_step(program):
        x, *other = [results[each] if isinstance(each, Step) else data.x for each in step.inputs]
        assert x.shape == step.case.x_shape
        given = Tensors(x, *other) if other else step.case.tensors_with(x)
        results[step] = step.case.layer().forward(given)
    return results[program[-1]]


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize(
    ("op", "keys"),
    [
        ("conv", WINDOW | {"dilation": [1, 2], "out_channels": 2, "bias": [1, 2]}),
        ("conv_transpose", {"filter": 3, "stride": 2, "pad": "same"}),
        ("conv", WINDOW | {"pad_mode": "reflect", "out_channels": 2, "bias": [1, 2]}),
        ("conv", {"filter": 4, "pad": "same", "pad_mode": "wrap"}),
        ("conv_transpose", {"filter": 3, "stride": 2, "pad": "same", "size": [30, 4], "out_channels": 1, "bias": 5}),
        ("max_pool", WINDOW | {"ceil": True}),
        ("avg_pool", WINDOW | {"ceil": True}),
        ("avg_pool", WINDOW | {"ceil": True, "count_pad": True}),
        ("avg_pool", WINDOW | {"ceil": True, "divisor": 5}),
        ("lp_pool", WINDOW | {"p": 3}),
        ("pool_unpool", WINDOW | {"ceil": True}),
        ("adaptive_max_pool", {"size": 3}),
        ("adaptive_avg_pool", {"size": [2, 1]}),
        ("adaptive_avg_pool", {"size": [6, 3]}),
        ("resize", {"size": [9, 2], "method": "linear", "coordinates": "align_corners"}),
        ("resize", {"size": [9, 3], "method": "cubic"}),
        ("crop_and_resize", {"size": 4, "boxes": [-0.5, 0, 0.75, 0.5], "extrapolation": 7}),
        ("pad", {"pad": [[-1, 2], [3, -2]], "mode": "wrap"}),
        ("pad", {"pad": [[-1, 0], [0, -2]]}),
    ],
)  # fmt: skip
def test_every_recipe_gives_the_cases_answer(op, keys, layout):
    made = case(op, [1, 4, 6, 5], layout=layout, **keys)
    data = made.tensors()
    with np.errstate(all="ignore"):
        verdicts = [judge(made.answer(data), Outcome.of(result_of(each.program, data))) for each in op_of(made).ports(made)]  # fmt: skip
    assert set(verdicts) == {"ok"}
