import pytest
from helpers import assert_each_is_right_in_one_call, case, script_agrees_with_verdict, values

from padcheck.engine.judge import live_result, run_trial

pytestmark = pytest.mark.heavy

ROUTE = "onnx2torch"

NEAREST = case("resize", [1, 5], method="nearest", size=[1, 2], input="ramp")


def test_a_dynamic_axis(session):
    made = case("conv", [1, 2, 6, 8], layout="NCHW", filter=3, pad=1, export_shape=[1, 2, 4, 12])
    assert run_trial(made, session).verdict == "ok"


def test_nearest_loses_its_coordinate_rule(session):
    result = live_result(NEAREST, session)
    assert NEAREST.answer(NEAREST.tensors()).values.ravel().tolist() == [2, 4]
    assert (values(result), result.stage, result.kind) == ([1, 3], "converter", "bug")
    assert result.blame.emitted.startswith("OnnxResize(onnx_mode=nearest, align_corners=None")


def test_a_repro_script_is_the_conversion(session):
    assert "onnx2torch.convert(" in script_agrees_with_verdict(session, NEAREST).text


def test_calls_that_are_converted_together_keep_their_own_results(session):
    """By name, output 10 comes before output 2."""
    made = [case("pad", [1, 2, 3, 2 + n], layout="NCHW", pad=1) for n in range(11)]
    assert_each_is_right_in_one_call(session, made)


def test_a_limit_on_padding_is_not_called_a_misreading(session):
    made = case("max_pool", [1, 6], filter=[1, 3], stride=1, pad=[0, 2], ceil=True)
    result = live_result(made, session)
    assert (result.verdict, result.cause) == ("error", "unknown")
