import pytest
from helpers import assert_each_is_right_in_one_call, case, needs

from padcheck.backends.registry import backend_from
from padcheck.engine.judge import live_result, run_trial
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy

ROUTE = "tf-litert"


def test_it_computes_in_float32(session):
    made = case("conv", [1, 4, 1], layout="NWC", filter=2, weights=[1.0003, 70000.3])
    assert run_trial(made, session).verdict == "ok"


def test_an_axis_can_be_dynamic(session):
    made = case("conv", [2, 9, 7, 2], layout="NHWC", filter=3, stride=2, pad="same", export_shape=[1, 6, 7, 2])  # fmt: skip
    assert run_trial(made, session).verdict == "ok"


def test_a_dynamic_channels_first_conv1d_keeps_the_axis_that_it_adds(monkeypatch):
    needs(ROUTE)
    # Only with oneDNN does TensorFlow itself take the call, which makes this fault a bug.
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "1")
    made = case("conv", [1, 1, 3], layout="NCW", filter=2, export_shape=[1, 1, 12])
    with Session(backend_from(ROUTE)) as session, session.without_measuring():
        result = live_result(made, session)
    assert (made.y_shape, result.output.shape) == ((1, 1, 2), (1, 1, 1, 2))
    assert (result.stage, result.kind) == ("converter", "bug")
    assert "CONV_2D(padding=VALID, strideW=1, strideH=1)" in result.blame.emitted


def test_a_refusal_names_the_op_and_no_path(session):
    result = live_result(case("resize", [4, 4], method="area", size=3), session)
    assert (result.verdict, result.stage) == ("error", "converter")
    assert result.message == "refused: ConverterError: 'tf.ResizeArea' op is neither a custom op nor a flex op"  # fmt: skip


def test_calls_that_are_converted_together_keep_their_own_results(session):
    made = [case("max_pool", [6, 5 + n], filter=2, stride=2) for n in range(11)]
    made += [case("pad", [4], pad=0), case("conv", [5], filter=3, export_shape=[8])]
    assert_each_is_right_in_one_call(session, made)


def test_one_cell_for_any_overrun_is_not_called_truncation(session):
    made = case("max_pool", [1, 2, 9, 1], layout="NHWC", filter=3, stride=2, export_shape=[1, 12, 12, 1])  # fmt: skip
    result = live_result(made, session)
    assert (result.causes, result.other_causes) == (("size-at-least-one",), ())
