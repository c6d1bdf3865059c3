import pytest
from helpers import assert_each_is_right_in_one_call, case, values

from padcheck.engine.judge import live_result, run_trial

pytestmark = pytest.mark.heavy

ROUTE = "executorch"

SCALED = case("resize", [1, 3], method="linear", scale=[1, 1.5], input="ramp")


def test_a_dynamic_axis_is_bounded_by_the_longer_of_its_two_lengths(session):
    made = case("conv", [1, 2, 6, 8], layout="NCHW", filter=3, pad=1, export_shape=[1, 2, 4, 12])
    assert run_trial(made, session).verdict == "ok"


def test_a_scale_is_recomputed_from_the_sizes(session):
    result = live_result(SCALED, session)
    assert SCALED.answer(SCALED.tensors()).values.ravel() == pytest.approx([1, 1.5, 13 / 6, 17 / 6])
    assert values(result) == pytest.approx([1, 1.625, 2.375, 3])
    assert (result.cause, result.stage, result.kind) == ("scale-recomputed", "converter", "bug")
    assert "XNNPACK: upsample_bilinear2d(" in result.blame.emitted


def test_calls_that_are_converted_together_keep_their_own_results(session):
    """By name, output 10 comes before output 2."""
    made = [case("pad", [1, 2, 3, 2 + n], layout="NCHW", pad=1) for n in range(11)]
    assert_each_is_right_in_one_call(session, made)
