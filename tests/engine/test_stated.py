import pytest
from helpers import case

from padcheck import api
from padcheck.core.verdict import judge
from padcheck.engine.stated import stated_outcome


@pytest.mark.parametrize(
    ("expect", "expected"),
    [
        ({"values": ["1.333", "2"]}, "ok"),
        ({"values": ["1.3333e0", None]}, "ok"),
        ({"values": ["1.334", "2"]}, "value"),
        ({"values": ["1.3", "2"]}, "value"),
        ({"values": ["1.333"]}, "shape"),
        ({"shape": [2]}, "ok"),
        ({"shape": [3]}, "shape"),
        ("error", "error"),
    ],
)
def test_stated_values_are_as_precise_as_they_are_written(expect, expected):
    made = case("avg_pool", [6], input=[1, 1, 2, 2, 2, 2], filter=3, stride=3, expect=expect)
    answer = made.answer(made.tensors())
    assert judge(answer, stated_outcome(made, answer, made.expect)) == expected


GLOBAL_POOL = {"call": "keras.layers.GlobalAveragePooling2D()", "shape": [1, 2, 1, 2]}
IMAGE = {"call": "cv2.resize(x, (3, 1), interpolation=cv2.INTER_NEAREST)", "shape": [1, 3, 1]}


@pytest.mark.parametrize(
    ("keys", "expect", "expected"),
    [
        (GLOBAL_POOL, {"shape": [1, 2], "values": [2, 3]}, "ok"),
        (GLOBAL_POOL, {"shape": [1, 2]}, "ok"),
        (GLOBAL_POOL, {"shape": [1, 1, 1, 2]}, "ok"),
        (GLOBAL_POOL, {"shape": [1, 2], "values": [3, 2]}, "value"),
        (GLOBAL_POOL, {"shape": [2, 1]}, "shape"),
        (GLOBAL_POOL, {"shape": [2]}, "shape"),
        (IMAGE, {"shape": [1, 3], "values": [1, 2, 3]}, "ok"),
        (IMAGE, {"shape": [3, 1]}, "shape"),
        ({"call": "nn.MaxPool2d(2)", "shape": [1, 1, 2, 4]}, {"shape": [1, 1, 2]}, "shape"),
        ({"op": "adaptive_avg_pool", "size": 1, "shape": [1, 2, 2], "layout": "NWC"}, {"shape": [1, 2]}, "shape"),
    ],
)  # fmt: skip
def test_a_calls_shape_may_lack_the_axes_that_such_a_call_drops(keys, expect, expected):
    made = api.case(**keys, input="ramp", expect=expect)
    answer = made.answer(made.tensors())
    assert judge(answer, stated_outcome(made, answer, made.expect)) == expected
