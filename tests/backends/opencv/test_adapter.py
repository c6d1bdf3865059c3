import pytest
from helpers import case, needs, results_on

pytestmark = pytest.mark.heavy


def test_opencv_on_the_reports(shipped):
    results = shipped("opencv")
    tie = results["resize-nearest-tie"]
    assert (tie.output.values.ravel().tolist(), tie.cause) == ([0, 1, 2, 4, 5], "tie-rounding")
    right = ["resize-to-one-cell", "resize-cubic-kernel", "fpn-upsample", "style-transfer-pad"]
    assert {results[name].verdict for name in right} == {"ok"}


def test_opencv_has_every_pad_mode_at_any_width():
    needs("opencv")
    modes = ["reflect", "symmetric", "edge", "wrap"]
    cases = [case("pad", [2, 3], pad=[[1, 0], [7, 2]], mode=mode) for mode in modes]
    assert {result.verdict for result in results_on("opencv", cases)} == {"ok"}
