import pytest
from helpers import case, script_agrees_with_verdict, values

from padcheck.engine.judge import live_result, run_trial

pytestmark = pytest.mark.heavy

ROUTE = "pnnx"

# As an image, since pnnx crashes on the same Conv1d.
SAME_REFLECT = case("conv", [1, 4], filter=[1, 2], weights=[1, 10], pad="same", pad_mode="reflect", input="ramp")  # fmt: skip


@pytest.mark.parametrize(
    "made",
    [
        pytest.param(case("conv", [2, 16, 5, 6], layout="NCHW", filter=3, pad=1), id="batch and packed channels"),
        pytest.param(case("pad", [2, 3, 4, 4], layout="NCHW", pad=1), id="no batch axis"),
        pytest.param(case("pad", [2, 3, 4], layout="NCW", pad=0), id="no layer is left"),
        pytest.param(case("conv", [4], filter=2, weights=[1.0003, 70000.3]), id="beyond float16"),
    ],
)  # fmt: skip
def test_the_way_that_ncnn_holds_data_is_no_fault(session, made):
    assert run_trial(made, session).verdict == "ok"


def test_a_second_example_makes_an_axis_dynamic(session):
    made = case("conv", [2, 2, 9], layout="NCW", filter=3, stride=2, export_shape=[1, 2, 6])
    assert run_trial(made, session).verdict == "ok"


def test_same_with_reflect_pads_both_ends(session):
    result = live_result(SAME_REFLECT, session)
    assert SAME_REFLECT.answer(SAME_REFLECT.tensors()).values.ravel().tolist() == [21, 32, 43, 34]
    assert (values(result), result.stage, result.kind) == ([12, 21, 32, 43, 34], "converter", "bug")
    assert result.blame.emitted.startswith("Padding(0=0, 1=0, 2=1, 3=1, 4=2)\nConvolution(")


def test_a_layer_that_ncnn_lacks_is_a_refusal(session):
    trial = run_trial(case("lp_pool", [4, 4], filter=2, stride=2, p=2), session)
    assert trial.verdict == "error"
    assert trial.outcome.message.endswith("ncnn can't load what pnnx wrote: F.lp_pool2d")


def test_a_repro_script_is_the_export(session):
    assert "pnnx.export(" in script_agrees_with_verdict(session, SAME_REFLECT).text
