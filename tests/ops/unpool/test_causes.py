import pytest
from helpers import case

from padcheck.engine.judge import live_result

pytestmark = pytest.mark.heavy


def result_in(session, made):
    return live_result(made, session)


def test_torch_repeats_the_gradient_of_a_cell_that_wins_twice(session_of):
    keys = {"filter": 2, "stride": 1, "grad": "input", "cotangent": "ones"}
    result = result_in(session_of("torch"), case("pool_unpool", [3], input=[1, 9, 2], **keys))
    assert (result.output.values.tolist(), result.cause) == ([0, 2, 0], "unpool-gradient-repeated")
