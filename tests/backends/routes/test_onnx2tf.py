import pytest
from helpers import assert_each_is_right_in_one_call, case, script_agrees_with_verdict, values

from padcheck.backends.call import Call
from padcheck.engine.judge import live_result, run_trial

pytestmark = pytest.mark.heavy

ROUTE = "onnx2tf"

SCALED = case("resize", [1, 3], method="linear", scale=[1, 1.5], input="ramp")


@pytest.mark.parametrize(
    "made",
    [
        pytest.param(case("conv", [1, 3, 5, 5], layout="NCHW", filter=3, out_channels=3), id="made channels-last"),
        pytest.param(case("pad", [1, 3, 2, 2], layout="NCHW", pad=[[0, 1], [1, 0]]), id="left channels-first"),
        pytest.param(case("max_pool", [1, 2, 4], layout="NCW", filter=2, stride=2), id="1-D"),
        pytest.param(case("conv", [1, 2, 3, 3, 3], layout="NCDHW", filter=2, out_channels=2), id="3-D"),
    ],
)  # fmt: skip
def test_the_layout_is_known_even_where_the_shape_does_not_tell(session, made):
    assert len(set(made.y_shape[1:])) == 1
    assert run_trial(made, session).verdict == "ok"


def test_a_dynamic_axis(session):
    made = case("conv", [1, 2, 6, 8], layout="NCHW", filter=3, pad=1, export_shape=[1, 2, 4, 12])
    assert run_trial(made, session).verdict == "ok"


def test_a_wrong_shape_is_left_as_it_is(session):
    made = case("avg_pool", [5], filter=3, stride=1, pad=[[0, 1]], ceil=True)
    assert (made.y_shape, run_trial(made, session).outcome.shape) == ((1, 1, 4), (1, 1, 5))


def test_an_exit_is_a_refusal_in_its_own_words(session):
    [outcome] = session.call([Call('onnx2tf.convert(input_onnx_file_path="absent.onnx")', {})])
    assert outcome.status == "error"
    assert "does not exist" in outcome.message


def test_a_repro_script_is_the_conversion(session):
    assert "onnx2tf.convert(" in script_agrees_with_verdict(session, SCALED).text


def test_a_scale_is_recomputed_from_the_sizes(session):
    result = live_result(SCALED, session)
    assert SCALED.answer(SCALED.tensors()).values.ravel() == pytest.approx([1, 1.5, 13 / 6, 17 / 6])
    assert values(result) == pytest.approx([1, 1.625, 2.375, 3])
    assert (result.cause, result.stage) == ("scale-recomputed", "converter")
    assert "RESIZE_BILINEAR([1, 4]" in result.blame.emitted


def test_calls_that_are_converted_together_keep_their_own_results(session):
    """By name, output 10 comes before output 2."""
    made = [case("pad", [1, 2, 3, 2 + n], layout="NCHW", pad=1) for n in range(11)]
    assert_each_is_right_in_one_call(session, made)
