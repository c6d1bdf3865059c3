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


def test_nearest_says_which_flag_it_is():
    needs("opencv")
    exact = case("resize", [4], size=7, method="nearest")
    usual = exact.changed(coordinates="asymmetric", nearest="floor")
    said, silent = results_on("opencv", [exact, usual])
    assert "INTER_NEAREST_EXACT" in said.remarks[0]
    assert "coordinates: asymmetric and nearest: floor" in said.remarks[0]
    assert not silent.remarks


def test_opencv_spells_or_refuses_the_newer_keys():
    needs("opencv")
    expected = [
        ({"size": [3, 11], "method": "lanczos4"}, "ok"),
        ({"scale": 0.7, "round_size": True}, "ok"),
        ({"size": 4, "keep_aspect": "not_larger"}, "ok"),
        ({"size": [9, 3], "keep_aspect": "not_larger"}, "unsupported"),
        ({"size": 3, "coordinates": "half_pixel_symmetric"}, "ok"),
        ({"scale": 0.7, "coordinates": "half_pixel_symmetric"}, "unsupported"),
        ({"size": 3, "method": "lanczos4", "antialias": True}, "unsupported"),
        ({"size": 3, "method": "lanczos3"}, "unsupported"),
    ]
    cases = [case("resize", [5, 6], **{"method": "linear"} | keys) for keys, _ in expected]
    assert [each.verdict for each in results_on("opencv", cases)] == [v for _, v in expected]


def test_many_channels_reach_opencv_as_one_image():
    needs("opencv")
    area = case("resize", [1, 5, 5, 8], layout="NHWC", size=3, method="area")
    refused, linear = results_on("opencv", [area, area.changed(method="linear")])
    assert (refused.verdict, refused.cause, linear.verdict) == ("error", "channels-refused", "ok")
