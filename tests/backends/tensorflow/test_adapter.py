import pytest
from helpers import case

from padcheck.engine.judge import live_result

pytestmark = pytest.mark.heavy


def result_in(session, made):
    return live_result(made, session)


def test_tensorflow_shifts_a_3d_same_average(session_of):
    keys = {"layout": "DHW", "input": "ramp", "filter": 1, "stride": [1, 1, 3], "pad": "same"}
    result = result_in(session_of("tensorflow"), case("avg_pool", [1, 1, 3], **keys))
    if session_of("tensorflow").backend.facts["onednn"]:
        assert result.verdict == "ok"
    else:
        assert (result.output.values.item(), result.cause) == (2, "same-unclamped")
