import pytest
from helpers import assert_each_is_right_in_one_call, case, script_agrees_with_verdict, values

from padcheck.engine.judge import live_result, run_trial

pytestmark = pytest.mark.heavy

ROUTE = "torch-openvino"

HALVED = case("resize", [5], method="linear", antialias=True, exclude_outside=True, scale=0.5, input="ramp")  # fmt: skip


def test_it_computes_in_float32(session):
    assert run_trial(case("conv", [4], filter=2, weights=[1.0003, 70000.3]), session).verdict == "ok"  # fmt: skip


def test_an_axis_can_be_dynamic(session):
    made = case("conv", [2, 2, 9], layout="NCW", filter=3, stride=2, export_shape=[1, 2, 6])
    assert run_trial(made, session).verdict == "ok"


def test_an_antialiased_resize_loses_its_scale(session):
    result = live_result(HALVED, session)
    assert HALVED.answer(HALVED.tensors()).values.ravel() == pytest.approx([12 / 7, 3.5])
    assert (values(result), result.stage, result.kind) == (pytest.approx([2, 4]), "converter", "bug")  # fmt: skip
    assert "Interpolate([1.0, 0.5], [2, 3], mode=bilinear_pillow" in result.blame.emitted


def test_a_refusal_names_the_op(session):
    trial = run_trial(case("resize", [5], method="nearest", size=3), session)
    assert trial.outcome.message.endswith("found for operations: aten::_upsample_nearest_exact1d")


def test_calls_that_are_converted_together_keep_their_own_results(session):
    made = [case("max_pool", [6, 5 + n], filter=2, stride=2) for n in range(11)]
    made += [case("pad", [4], pad=0), case("conv", [5], filter=3, export_shape=[8])]
    assert_each_is_right_in_one_call(session, made)


def test_a_repro_script_is_the_export(session):
    assert "openvino.convert_model(" in script_agrees_with_verdict(session, HALVED).text
