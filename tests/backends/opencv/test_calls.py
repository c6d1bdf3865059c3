"""What OpenCV's calls mean, without OpenCV."""

import pytest
from pasting import pasted, problem_with

ROW, COLOUR = [1, 4], [4, 4, 3]


@pytest.mark.parametrize(
    ("call", "keys", "right"),
    [
        ("cv2.resize(x, (2, 1))", {}, [1.5, 3.5]),
        ("cv2.resize(x, (2, 1), interpolation=cv2.INTER_NEAREST)", {}, [1, 3]),
        ("cv.resize(x, (2, 1), interpolation=cv.INTER_NEAREST_EXACT)", {}, [2, 4]),
        ("cv2.resize(x, (3, 1), interpolation=3)", {}, [1.25, 2.5, 3.75]),
        ("cv2.resize(x, None, fx=0.4, fy=1)", {}, [1.75, 4]),
        ("cv2.copyMakeBorder(x, 0, 0, 2, 0, cv2.BORDER_REFLECT)", {}, [2, 1, 1, 2, 3, 4]),
        ("cv2.copyMakeBorder(x, 0, 0, 2, 0, cv2.BORDER_DEFAULT)", {}, [3, 2, 1, 2, 3, 4]),
        ("cv2.copyMakeBorder(x, 0, 0, 0, 1, cv2.BORDER_CONSTANT, value=9)", {}, [1, 2, 3, 4, 9]),
        ("cv2.getRectSubPix(x, (2, 1), (1, 0))", {}, [1.5, 2.5]),
        ("cv2.blur(x, (2, 1))", {}, [1.5, 1.5, 2.5, 3.5]),
        ("cv2.boxFilter(x, -1, (3, 1), normalize=False, borderType=0)", {}, [3, 6, 9, 7]),
        ("cv2.filter2D(x, -1, k, delta=0.5)", {"weights": [[1, 10]]}, [12.5, 21.5, 32.5, 43.5]),
        ("cv2.filter2D(x, -1, k, anchor=(0, 0))", {"weights": [[1, 10]]}, [21, 32, 43, 34]),
        ("cv2.sepFilter2D(x, -1, a, b)", {"filter": [2, 3], "weights": "ones"}, [10, 12, 18, 20]),
        ("cv2.dilate(x, None, iterations=2)", {}, [3, 4, 4, 4]),
        ("cv2.dilate(x, kernel, anchor=(0, 0))", {"filter": [1, 2]}, [2, 3, 4, 4]),
        ("cv2.pyrDown(x)", {}, [1.75, 2.875]),
    ],
)
def test_an_everyday_call(call, keys, right):
    made = pasted(call, ROW, input="ramp", **keys)
    assert made.answer(made.tensors()).values.ravel().tolist() == pytest.approx(right)


def test_a_size_has_its_width_first_and_an_image_its_channels_last():
    made = pasted("img = cv2.resize(img, (320, 240))", [375, 500, 3])
    assert (made.layout, made.y_shape) == ("HWC", (1, 3, 240, 320))


def test_a_flag_in_the_place_of_dst_is_warned_of():
    made = pasted("cv2.resize(x, (2, 2), cv2.INTER_AREA)", COLOUR)
    assert made.method == "linear"
    assert "write interpolation= before it" in made.warnings[0]


@pytest.mark.parametrize(
    ("call", "shape", "keys", "says"),
    [
        ("cv2.resize(x, (2, 2))", [1, 3, 4, 4], {}, "its input is HW or HWC"),
        ("cv2.resize(x, None, fx=2)", ROW, {}, "fy: without a dsize it needs fx and fy"),
        ("cv2.resize(x, (2.0, 2.0))", ROW, {}, "dsize: got (2.0, 2.0)"),
        ("cv2.resize(x, (2, 2), out)", ROW, {}, "dst: is an array to write into"),
        ("cv2.copyMakeBorder(x, 1, 1, 1, 1, 0, value=9)", COLOUR, {}, "write (9, 9, 9)"),
        ("cv2.copyMakeBorder(x, 1, 1, 1, 1, 0, value=(1, 2, 3))", COLOUR, {}, "of its own"),
        ("cv2.copyMakeBorder(x, 1, 1, 1, 1, 1, value='red')", COLOUR, {}, "value: got 'red'"),
        ("cv2.blur(x, (3, 3), borderType=cv2.BORDER_WRAP)", ROW, {}, "borderType: got 3"),
        ("cv2.filter2D(x, -1, k)", COLOUR, {"filter": 3}, "check it on one channel"),
        ("cv2.filter2D(x, cv2.CV_8U, k)", ROW, {"filter": 3}, "ddepth: got 0"),
        ("cv2.dilate(x, (3, 3))", ROW, {}, "a pair here is not its size"),
        ("cv2.dilate(x, kernel)", ROW, {}, "give filter"),
        ("cv2.pyrDown(x)", ROW, {"weights": "ones"}, "the call has weights of its own"),
        ("cv2.erode(x, None)", ROW, {}, "each window's minimum"),
    ],
)
def test_a_call_that_is_refused(call, shape, keys, says):
    assert says in problem_with(call, shape, **keys)
