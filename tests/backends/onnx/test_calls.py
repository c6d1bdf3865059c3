"""What a pasted ONNX node means, and what is refused. Nothing here needs the onnx package."""

import random

import pytest
from pasting import pasted, problem_with

from padcheck import api
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.onnx.calls import READER

ROW = [10, 20, 30, 40]
CROP = "coordinate_transformation_mode='tf_crop_and_resize'"


def right(call, shape, input=ROW, **keys):
    made = pasted(f"onnx.{call}", shape, input=input, **keys)
    return made.in_layout(made.answer(made.tensors()).values).ravel().tolist()


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("Resize(sizes=[1,1,1,2])", [10, 30]),
        ("Resize(X, '', [], [1,1,1,2], mode='linear')", [15, 35]),
        ("Resize(x, sizes=[2], axes=[-1], nearest_mode='round_prefer_ceil')", [20, 40]),
        ("Resize(scales=[1,1,1,1.75])", [10, 10, 20, 20, 30, 40, 40]),
        ("Resize(scales=[1,1,1,1.75], opset=10)", [10, 10, 20, 20, 30, 30, 40]),
        ("Resize(scales=[1,1,1,0.6], mode='linear', coordinate_transformation_mode='half_pixel_symmetric')", [50 / 3, 100 / 3]),
        ("Resize(sizes=[1,1,1,2], nearest_mode='floor', coordinate_transformation_mode='tf_half_pixel_for_nn', opset=11)", [20, 40]),
        ("Resize(sizes=[9,2], axes=[2,3], keep_aspect_ratio_policy='not_larger')", [10, 30]),
        ("Resize(sizes=[1,1,9,9], keep_aspect_ratio_policy='not_larger')", ROW),
        (f"Resize(roi=[0,0,0,0.5,1,1,1,1.5], sizes=[1,1,1,3], mode='linear', extrapolation_value=7, {CROP})", [25, 40, 7]),
        ("Upsample(scales=[1,1,1,2], mode='linear')", [10, 15, 20, 25, 30, 35, 40, 40]),
        ("MaxPool(kernel_shape=[1,2])", [20, 30, 40]),
        ("MaxPool(kernel_shape=[1,3], strides=[1,2], ceil_mode=1)", [30, 40]),
        ("MaxPool(kernel_shape=[1,3], strides=[1,2], ceil_mode=1, auto_pad='VALID')", [30]),
        ("AveragePool(kernel_shape=[1,2], auto_pad='SAME_LOWER')", [10, 15, 25, 35]),
        ("AveragePool(kernel_shape=[1,2], pads=[0,1,0,0], count_include_pad=1)", [5, 15, 25, 35]),
        ("LpPool(kernel_shape=[1,2], strides=[1,2])", [500**0.5, 50]),
        ("GlobalAveragePool()", [25]),
        ("GlobalMaxPool(x)", [40]),
        ("GlobalLpPool(p=1)", [100]),
        ("MaxUnpool(kernel_shape=[1,2], strides=[1,2])", [0, 20, 0, 40]),
        ("Pad(pads=[0,0,0,2,0,0,0,-1], mode='reflect')", [30, 20, 10, 20, 30]),
        ("Pad(x, [1, 0], 7, [3])", [7, *ROW]),
        ("Pad(pads=[0,0,0,0,0,0,0,1], value=7, opset=10)", [*ROW, 7]),
        ("CenterCropPad(shape=[1], axes=[3])", [20]),
        ("CenterCropPad(shape=[1,1,1,7])", [0, *ROW, 0, 0]),
        ("Slice(starts=[-3], ends=[9223372036854775807], axes=[3])", [20, 30, 40]),
    ],
)  # fmt: skip
def test_a_call_takes_onnxs_defaults(call, expected):
    assert right(call, [1, 1, 1, 4]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "keys", "expected"),
    [
        ("Conv(kernel_shape=[2])", {}, [21]),
        ("Conv(x, w, b, pads=[1, 0])", {"bias": 5}, [15, 26]),
        ("Conv(x, auto_pad='SAME_UPPER')", {"bias": 5}, [26, 7]),
        ("ConvTranspose(strides=[2])", {}, [1, 10, 2, 20]),
        ("ConvTranspose(strides=[2], output_shape=[5], pads=[1, 1])", {}, [1, 10, 2, 20, 0]),
        ("ConvTranspose(output_shape=[2])", {}, [12, 20]),
        ("ConvTranspose(output_shape=[2], auto_pad='SAME_UPPER')", {}, [1, 12]),
        ("ConvTranspose(output_shape=[2], opset=10)", {}, [1, 12]),
        ("ConvTranspose(strides=[2], output_padding=[1], auto_pad='SAME_LOWER')", {}, [10, 2, 20, 0]),
    ],
)  # fmt: skip
def test_a_convolutions_tensors_may_go_unnamed(call, keys, expected):
    assert right(call, [1, 1, 2], [1, 2], weights=[1, 10], **keys) == expected


def test_the_weights_whole_shape_is_in_onnxs_order():
    conv = pasted("onnx.Conv(group=2)", [1, 4, 5, 5], filter=[6, 2, 3, 1])
    transposed = pasted("onnx.ConvTranspose(group=2)", [1, 4, 5, 5], filter=[4, 3, 3, 1])
    assert (conv.y_shape, transposed.y_shape) == ((1, 6, 3, 5), (1, 6, 7, 5))


def test_before_opset_22_ceil_mode_keeps_a_window_that_starts_outside():
    pool = "onnx.MaxPool(kernel_shape=[2], strides=[2], pads=[1, 1], ceil_mode=1{})"
    cases = [pasted(pool.format(more), [1, 1, 3]) for more in ("", ", opset=22", ", opset=21")]
    assert [(case.y_shape[2], len(case.warnings)) for case in cases] == [(2, 0), (2, 0), (3, 1)]


@pytest.mark.parametrize(
    ("call", "shape", "layout"),
    [
        ("Resize(scales=[1,2,2,1])", [1, 4, 4, 3], "NHWC"),
        ("Resize(scales=[1,1,2,2])", [1, 3, 4, 4], "NCHW"),
        ("Resize(scales=[2,2])", [4, 4], "HW"),
        ("Pad(pads=[1,1,0,1,1,0])", [4, 4, 3], "HWC"),
    ],
)
def test_the_layout_follows_from_the_axes_that_change(call, shape, layout):
    assert pasted(f"onnx.{call}", shape).layout == layout


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("RoiAlign(x, rois, batch_indices)", "several samples for each cell"),
        ("QLinearConv(x, s, z, w)", "takes 1 argument by position"),
        ("MaxPool(strides=[2,2])", "kernel_shape: missing"),
        ("MaxPool(kernel_shape=2)", "a list of 2"),
        ("MaxPool(kernel_shape=[2,2], pads=[1,1])", "a list of 4"),
        ("MaxPool(kernel_shape=[2,2], pads=[1,1,1,1], auto_pad='VALID')", "forbids it beside"),
        ("AveragePool(kernel_shape=[2,2], dilations=[2,2], opset=18)", "use opset=19 or later"),
        ("MaxUnpool(kernel_shape=[2,2], output_shape=[1,1,9,9])", "output_shape: it differs"),
        ("Conv(x, w)", "doesn't say how large its weights are"),
        ("Conv(kernel_shape=[2,2], group=3)", "group: it doesn't divide"),
        ("Resize(x)", "one of scales and sizes"),
        ("Resize(x, roi, scales)", "can't know"),
        ("Resize(sizes=[2,2,8,8])", "can't be the spatial ones"),
        ("Resize(sizes=[1,1,8,8], opset=10)", "sizes: it isn't in opset 10"),
        ("Resize(sizes=[1,1,8,8], opset=6)", "reads no older one"),
        ("Resize(sizes=[1,1,8,8], coordinate_transformation_mode='tf_half_pixel_for_nn')", "after 12"),
        (f"Resize(roi=[0,0,0,0,1,1,1,1], sizes=[1,1,8,8], mode='cubic', {CROP})", "crops only with"),
        ("Upsample(scales=[1,1,2,2], opset=13)", "isn't in opsets after 9"),
        ("Upsample(scales=[1,1,0.5,2])", "from 1 up"),
        ("Pad(pads=[0,0,1,1,0,0,1,1], value=1)", "it is constant_value"),
        ("Pad(pads=[1,1,1,1], axes=[3,-1])", "one axis twice"),
        ("Slice(starts=[0], ends=[4], axes=[3], steps=[2])", "steps: it skips cells"),
    ],
)  # fmt: skip
def test_what_cant_be_read_is_refused_by_name(call, said):
    assert said in problem_with(f"onnx.{call}", [1, 1, 4, 4])


SOUND = {
    "Resize": {"sizes": "[1,2,3,3]"},
    "Upsample": {"scales": "[1,1,2,2]"},
    "Pad": {"pads": "[0,0,1,1,0,0,1,1]"},
    "CenterCropPad": {"shape": "[1,2,3,3]"},
    "Slice": {"starts": "[0,0,1]", "ends": "[9,9,9]"},
}
ODD = """None '' [] () 0 1 -1 7 11 2.5 1e300 math.nan -math.inf True 'VALID' 'SAME_UPPER' 'cubic' y a.b
[0] [2,2] [0,0] [2,3] [-1,-2] [1,1,1,1] [1,1,1e300,1] [1,1,math.nan,1] [None,1] [[1],[2]] {'a':1}
[2147483647,2147483647] [99999999999999999999,1] 'not_larger' 'tf_crop_and_resize'
[0,0,0,0,1,1,1,1] [0,0,math.nan,0,1,1,math.inf,1]"""


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [name for name, each in READER.functions.items() if each.op])
def test_odd_arguments_give_a_case_or_a_message(name):
    rng, op = random.Random(name), name.removeprefix("onnx.")
    names = signature_of(READER.functions[name].parameters).names
    sound = SOUND.get(op, {"kernel_shape": "[2,2]"} if "kernel_shape" in names else {})
    accepted = set()
    for _ in range(150):
        given = sound | {rng.choice(names): rng.choice(ODD.split()) for _ in range(rng.randint(0, 3))}  # fmt: skip
        try:
            pasted(f"{name}({', '.join(map('='.join, given.items()))})", [1, 2, 4, 4])
            accepted.add(True)
        except api.BadInput:
            accepted.add(False)
    assert accepted == {True, False}
