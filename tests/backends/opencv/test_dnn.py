import numpy as np
import pytest
from fast_kernels import DATA, faults, layer_with
from helpers import case, needs, results_on

from padcheck.core.layer import Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.verdict import judge

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("kind", DATA)
@pytest.mark.parametrize("shape", [(1, 1, 96, 96), (2, 8, 30, 30), (1, 64, 14, 14)])
def test_its_winograd_path_passes_and_faults_in_it_do_not(session_of, kind, shape):
    def kernel(x, w, pad):
        made = case("conv", x.shape, layout="NCHW", filter=3, pad=pad)
        return session_of("opencv-dnn").ask(made, Tensors(x, w)).values

    made, data = layer_with(kind, shape)
    answer, values = made.answer(data), kernel(data.x, data.w, 1)
    assert judge(answer, Outcome.of(values)) == "ok"
    for fault, wrong in faults(kernel, data).items():
        assert judge(answer, Outcome.of(wrong)) == "value", fault


def test_winograd_is_on(session_of):
    made, data = layer_with("impulse", (1, 8, 30, 30))
    answer, values = made.answer(data), session_of("opencv-dnn").ask(made, data).values
    assert np.any(values[answer.values == 0])


def test_images_show_the_faults_that_refused_rows_cannot():
    needs("opencv-dnn")
    cases = [
        case("max_pool", [1, 5], filter=[1, 2], stride=1, dilation=[1, 2], pad="same"),
        case("max_pool", [1, 2], input=[-np.inf] * 2, filter=[1, 2], stride=1),
        case("conv_transpose", [1, 2], filter=[1, 3], stride=[1, 2], pad="same"),
    ]
    causes = [result.cause for result in results_on("opencv-dnn", cases)]
    assert causes == ["dilation-ignored", "max-starts-at-lowest", "transposed-same-trimmed"]


def test_channels_last_is_sent_as_it_is():
    needs("opencv-dnn")
    pad = case("pad", [1, 3, 3, 2], layout="NHWC", pad=1)
    resize = case("resize", [1, 2, 3, 4], layout="NHWC", scale=2, method="linear")
    constant, mirrored, resized = results_on("opencv-dnn", [pad, pad.changed(mode="reflect"), resize])  # fmt: skip
    assert (constant.verdict, mirrored.cause) == ("ok", "layout-refused")
    assert (resized.cause, resized.output.values.shape) == ("first-axis-skipped", (1, 2, 6, 4))


def test_rows_are_sent_as_rows():
    needs("opencv-dnn")
    cases = [
        case("conv_transpose", [4], filter=3, stride=2),
        case("max_pool", [6], filter=2, stride=2, pad="same"),
        case("max_pool", [6], filter=2, stride=2),
        case("pad", [4], pad=1),
        case("resize", [4], size=8, method="linear"),
    ]
    found = [(result.verdict, result.cause) for result in results_on("opencv-dnn", cases)]
    assert found[:2] == [("error", "1d-refused")] * 2
    assert [verdict for verdict, _ in found[2:]] == ["ok", "ok", "unsupported"]
