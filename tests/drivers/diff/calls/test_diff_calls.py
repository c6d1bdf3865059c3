"""padcheck diff of two calls or functions, on real frameworks."""

import pytest
from helpers import needs, padcheck, read_json, write

from padcheck.drivers.diff.calls.images import readings_of
from padcheck.drivers.diff.diff import run_diff

PILLOW = "img.resize((16, 16), Image.BILINEAR)"
OPENCV = "cv2.resize(img, (16, 16))"
FUNCTIONS = """
    import numpy as np

    MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])

    def normalised(y):
        return ((y / np.float32(255) - MEAN) / STD).transpose(2, 0, 1)

    def train(x):
        from PIL import Image
        return normalised(np.asarray(Image.fromarray(x).resize((24, 20), Image.BILINEAR))[2:18, 4:20])

    def serve(x):
        import cv2
        return normalised(cv2.resize(x, (24, 20))[2:18, 4:20])

    def cubic_in_floats(x):
        from PIL import Image
        planes = [Image.fromarray(plane).resize((50, 50)) for plane in np.float32(x).transpose(2, 0, 1)]
        return np.stack(planes, -1)

    def halve(x):
        return normalised(x[::2, ::2])

    def halve_bgr(x):
        return x[::2, ::2, ::-1] / np.float32(127.5) - 1

    def zero_padded_max(x):
        padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
        return np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))[:, :, ::2, ::2].max((4, 5))

    def clipped_even(x):
        return np.clip((x[:-1:2] + x[1::2]) / 2, 0, 1)

    def clipped_odd(x):
        return np.clip((x[:-1:2] + 3 * x[1::2]) / 4, 0, 1)

    def noisy(x):
        return x + np.random.rand(*x.shape)
"""  # fmt: skip


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return write(tmp_path_factory.mktemp("functions") / "pre.py", FUNCTIONS)


@pytest.mark.parametrize(
    ("shape", "taken", "layout"),
    [
        ((480, 640, 3), ["HWC", "NCW"], "HWC"),
        ((1, 3, 32, 32), ["NHWC", "NCHW"], "NCHW"),
        ((1, 3, 32, 32), ["NHWC", "NHWC"], "NHWC"),
        ((1, 64, 56, 56), ["NCHW", "NHWC"], "NCHW"),
        ((1, 64, 56, 56), [None, None], "NCHW"),
        ((1, 16, 100), ["NCW", "NCW"], "NCW"),
    ],
)
def test_a_shape_is_read_as_an_image_or_else_as_the_calls_take_it(shape, taken, layout):
    assert readings_of(shape, taken)[0] == layout


@pytest.mark.heavy
def test_pillow_and_opencv_are_measured_explained_and_brought_nearer(tmp_path):
    needs("pillow", "opencv")
    import cv2
    import numpy as np
    from PIL import Image

    done = padcheck("diff", PILLOW, OPENCV, "--shape", "1x3x30x40", "--dtype", "uint8", "--json", "d.json", cwd=tmp_path)  # fmt: skip
    document = read_json(tmp_path / "d.json")
    x = np.random.default_rng(0).integers(0, 256, (3, 30, 40)).astype(np.uint8).transpose(1, 2, 0)
    ours = np.asarray(Image.fromarray(x).resize((16, 16), Image.BILINEAR), float)
    apart, gap = abs(ours - cv2.resize(x, (16, 16))), document["distance"]["gap"]
    assert (gap["largest"], gap["mean"], gap["unequal"]) == pytest.approx((apart.max(), apart.mean(), (apart > 0).mean()))  # fmt: skip
    (found,) = document["differences"]
    assert (done.returncode, found["cause"]) == (1, "antialias-differs")
    assert found["change"]["code"] == "cv2.resize(x, (16, 16), interpolation=cv2.INTER_AREA)"
    left = abs(ours - cv2.resize(x, (16, 16), interpolation=cv2.INTER_AREA)).max()
    assert f"with no match. This comes nearest to A's result: {left:.0f} grey levels" in found["change"]["says"]  # fmt: skip
    assert "was read as NCHW: 3 channels of 30×40" in done.stdout


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("a", "b", "shape", "causes", "code"),
    [
        ("img.resize((64, 64), Image.BILINEAR)", "cv2.resize(x, (64, 64))", "30x40x3", (), None),
        # The worst case of rounding would hide this one.
        ("img.resize((200, 8), Image.BILINEAR)", "cv2.resize(x, (200, 8))", "8x202", ("antialias-differs",), None),
        ("img.resize((16, 16), Image.NEAREST)", "cv2.resize(x, (16, 16), interpolation=cv2.INTER_NEAREST)", "25x25x3", ("coordinate-rule", "nearest-rule"), "INTER_NEAREST_EXACT"),
        ("img.resize((24, 16), Image.BILINEAR)", "cv2.resize(x, (16, 24))", "8x8", ("size-differs",), "(24, 16)"),
    ],
)  # fmt: skip
def test_rounding_in_bytes_is_told_from_a_real_difference(a, b, shape, causes, code):
    needs("pillow", "opencv")
    found = run_diff(a, b, [shape], dtype="uint8")
    assert [each.causes for each in found.differences] == ([causes] if causes else [])
    assert found.exit_status == bool(causes)
    if code:
        change = found.differences[0].change
        assert code in change.code
        assert change.says.startswith("This matches in OpenCV")


@pytest.mark.heavy
def test_the_nearest_call_can_be_pasted_in_bs_place():
    needs("pillow", "opencv")
    calls = "img.resize((20, 30), Image.NEAREST)", "cv2.resize(x, (20, 30), interpolation=0)"
    (each,) = run_diff(*calls, ["40x50x3"], dtype="uint8").differences
    assert each.change.code == "cv2.resize(x, (20, 30), interpolation=cv2.INTER_NEAREST_EXACT)"


@pytest.mark.heavy
def test_a_size_in_place_of_a_scale_is_for_one_input_size():
    needs("pillow", "opencv")
    calls = "cv2.resize(x, None, fx=2, fy=2)", "img.resize((16, 12), Image.NEAREST)"
    (each,) = run_diff(*calls, ["6x8x3"], dtype="uint8").differences
    assert "a size in place of the scale, so use it for this input size only" in each.change.says


@pytest.mark.heavy
def test_convolutions_share_their_weights_and_part_only_at_some_sizes():
    needs("torch", "onnxruntime")
    same = 'onnx.Conv(x, w, strides=[2, 2], auto_pad="SAME_UPPER")'
    found = run_diff("nn.Conv2d(3, 4, 3, 2, 1)", same, ["9x9x3"], range(8, 12))
    assert (found.distance.gap.beyond, found.sizes) == (0, ((8, 10), (9, 11)))
    (each,) = found.differences
    assert (each.input_size, each.cause) == (8, "same-wrong-side")
    assert "pads=[1, 1, 1, 1]" in each.change.code


@pytest.mark.heavy
def test_a_frameworks_own_fault_is_the_cause_where_the_calls_mean_the_same():
    needs("onnxruntime")
    same, valid = (f'onnx.Conv(x, w, strides=[4], auto_pad="{pad}")' for pad in ("SAME_UPPER", "VALID"))  # fmt: skip
    (each,) = run_diff(valid, same, ["1x1x8"], filter="1").differences
    assert each.causes == ("same-unclamped",)
    assert each.message.startswith("B departs on onnxruntime from what the call means, which is a bug")  # fmt: skip


@pytest.mark.heavy
def test_a_size_at_which_only_one_runs_parts_them():
    needs("onnxruntime")
    pools = [f"onnx.MaxPool(kernel_shape=[3], strides=[2], ceil_mode={ceil})" for ceil in (1, 0)]
    found = run_diff(*pools, ["1x1x5"], range(1, 4))
    assert (found.sizes, found.differences[0].cause) == (((2,), (3,)), "cannot-run")
    assert found.differences[0].message.startswith("only B can't run: no output")


@pytest.mark.heavy
def test_functions_are_seen_through_their_crop_and_normalisation(file):
    needs("pillow", "opencv")
    (each,) = run_diff(f"{file}:train", f"{file}:serve", ["50x62x3"], dtype="uint8").differences
    assert each.causes == ("antialias-differs",)
    assert each.change.code.startswith("cv2.resize(x, (24, 20), ")
    assert "for the resize alone" in each.change.says


@pytest.mark.heavy
def test_a_crop_that_may_as_well_come_first_is_no_cause(file):
    needs("pillow", "opencv")
    (each,) = run_diff(f"{file}:train", f"{file}:serve", ["40x48x3"], dtype="uint8").differences
    assert each.causes == ("antialias-differs",)


@pytest.mark.heavy
def test_clipping_is_no_rounding(file):
    needs("pillow")
    found = run_diff("img.resize((50, 50))", f"{file}:cubic_in_floats", ["20x20x3"], dtype="uint8")
    assert found.differences[0].message == "A cuts off what falls outside 0 to 255, and B keeps it"


@pytest.mark.heavy
def test_zero_padding_shows_on_negative_data(file):
    needs("onnxruntime")
    pool = "onnx.MaxPool(kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])"
    found = run_diff(pool, f"{file}:zero_padded_max", ["1x2x8x8"])
    assert (found.differences[0].cause, found.distance.image) == ("max-pads-with-zero", "numbers from -255 to -1")  # fmt: skip


def test_channel_order_and_normalisation_are_named(file):
    found = run_diff(f"{file}:halve", f"{file}:halve_bgr", ["12x16x3"], dtype="uint8")
    assert found.differences[0].causes == ("channel-order-differs", "normalisation-differs")
    assert found.distance.shapes == ((3, 6, 8), (6, 8, 3))


def test_code_that_clips_to_one_gets_no_all_clear(file):
    sides = f"{file}:clipped_even", f"{file}:clipped_odd"
    found = run_diff(*sides, ["12x16x3"])
    assert (found.differences[0].cause, found.distance.gap.tolerance) == ("unknown", None)
    assert run_diff(sides[0], sides[0], ["40x40x3"], dtype="uint8").exit_status == 2


def test_a_function_that_varies_is_not_compared(file):
    done = padcheck("diff", f"{file}:noisy", f"{file}:halve", "--shape", "12x16x3")
    assert (done.returncode, done.stderr) == (2, "A differs between calls with the same input\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([PILLOW, OPENCV], "--shape: calls and functions need one"),
        ([PILLOW, OPENCV, "--shape", "8x8", "--dtype", "int8"], "use float32 or uint8"),
        ([PILLOW, OPENCV, "--shape", "8x8", "--filter", "3"], "--filter: it only sizes weights"),
        ([PILLOW, OPENCV, "--shape", "2x3x8x8"], "its input is HW or HWC, so it can't take a batch of 2"),
        (["F.conv2d(x, w)", OPENCV, "--shape", "8x8"], "A: the call doesn't say how large its weights are; add --filter"),
        ([OPENCV, "nn.MaxPool2d(9)", "--shape", "8x8"], "B: no output: the window spans 9 cells, and H has 8 with padding\n"),
    ],
)  # fmt: skip
def test_bad_input_is_explained(arguments, words):
    done = padcheck("diff", *arguments)
    assert done.returncode == 2
    assert words in done.stderr
