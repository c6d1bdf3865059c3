from helpers import reference


def test_crop_coordinates_are_the_decimals_as_written():
    keys = {"input": "ramp", "method": "nearest", "extrapolation": -1}
    # 0.35 * 10 is exactly 3.5, which rounds up; in float32 it is just below.
    assert reference("crop_and_resize", [1, 11], boxes=[[0, 0.35, 1, 1.1]], size=[1, 2], **keys) == [[5, -1]]  # fmt: skip
