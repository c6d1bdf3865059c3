import pytest
from helpers import case, needs, results_on

pytestmark = pytest.mark.heavy


def test_opencv_computes_a_large_3x3_conv_without_winograd():
    needs("opencv-dnn")
    (result,) = results_on("opencv-dnn", [case("conv", [32, 32], filter=3, pad=1)])
    assert result.verdict == "ok"
