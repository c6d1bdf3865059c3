import pytest
from helpers import case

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
