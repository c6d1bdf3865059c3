import pytest

from padcheck import api

ROW = "shape: [4], input: [10, 20, 30, 40]"
IMAGE = "shape: [4, 4], input: ramp"


def values(case):
    return case.in_layout(case.answer(case.tensors()).values).ravel().tolist()


@pytest.mark.parametrize(
    ("keys", "right"),
    [
        (f"op: AvgPool2d, {IMAGE}, kernel_size: 3, stride: 2, padding: 1", [1.556, 3.333, 6.333, 11]),
        (f"op: AvgPool2d, {IMAGE}, filter: 3, stride: 2, pad: 1, count_pad: false", [3.5, 5, 9.5, 11]),
        (f"op: AvgPool2d, {IMAGE}, filter: 2", [3.5, 5.5, 11.5, 13.5]),
        (f"op: AvgPool2d, {IMAGE}, kernel_size: 3, stride: 2, padding: same", [6, 5, 8, 6]),
        (f"op: AvgPool2D, {IMAGE}, pool_size: 2", [3.5, 5.5, 11.5, 13.5]),
        (f"op: AvgPool2D, {IMAGE}, pool_size: 3, strides: 2, padding: same", [6, 7.5, 12, 13.5]),
        (f"op: AveragePool, {ROW}, kernel_shape: 2", [15, 25, 35]),
        (f"op: interpolate, {ROW}, scale_factor: 1.75, mode: nearest", [10, 10, 20, 20, 30, 30, 40]),
        (f"op: interpolate, {ROW}, scale: 1.75", [10, 10, 20, 20, 30, 30, 40]),
        (f"op: interpolate, {ROW}, size: 2, mode: nearest-exact", [20, 40]),
        (f"op: interpolate, {ROW}, size: 3, mode: area", [15, 25, 35]),
        (f"op: Upsample, {ROW}, size: 3, mode: linear, align_corners: true", [10, 25, 40]),
        (f"op: resize, {ROW}, size: 2, mode: nearest-exact", [20, 40]),
        (f"op: resize, {ROW}, size: 3, mode: linear, align_corners: True", [10, 25, 40]),
        ("op: UpSampling2D, shape: [1, 2], input: ramp, size: [1, 2]", [1, 1, 2, 2]),
        ("op: UpSampling2D, shape: [1, 2], input: ramp, output_size: [1, 4]", [1, 1, 2, 2]),
        ("op: MaxUnpool2d, shape: [2, 2], input: ramp, kernel_size: 2", [0, 0, 0, 4]),
        ("op: MaxUnpool1d, shape: [3], input: ramp, kernel_size: 2, output_size: 3", [0, 2, 0]),
        ("op: ZeroPad2d, shape: [1, 1], input: [5], padding: [1, 0, 0, 0]", [0, 5]),
        ("op: ZeroPad2d, shape: [1, 1], input: [5], pad: [[0, 0], [0, 1]]", [5, 0]),
        ("op: Conv1d, shape: [3], input: ramp, in_channels: 1, kernel_size: 2, weights: ones, bias: [1]", [4, 6]),
        ("op: conv_transpose1d, shape: [2], input: ramp, weight: [1, 10], stride: 2", [1, 10, 2, 20]),
        ("op: conv_transpose, shape: [2], input: ramp, filter: 1, weights: ones, stride: 2, output_shape: 4", [1, 0, 2, 0]),
        (f"{ROW}, steps: [{{op: ZeroPad1d, padding: [1, 1]}}, {{op: AvgPool1d, kernel_size: 3}}]", [10, 23.333]),
    ],
)  # fmt: skip
def test_a_name_means_what_it_does_in_its_framework(loaded, keys, right):
    assert values(loaded(keys)) == pytest.approx(right, abs=1e-3)


@pytest.mark.parametrize(
    ("keys", "layout"),
    [
        ("op: MaxPool2d, kernel_size: 2", "NCHW"),
        ("op: MaxPool2D", "NHWC"),
        ("op: MaxPool2D, data_format: channels_first", "NCHW"),
        ("op: MaxPool2d, kernel_size: 2, layout: NHWC", "NHWC"),
        ("op: max_pool, ksize: [1, 2, 2, 1], strides: 2, data_format: channelsLast", "NHWC"),
    ],
)
def test_the_layout_is_the_frameworks_unless_the_case_names_one(loaded, keys, layout):
    assert loaded(f"{keys}, shape: [1, 4, 4, 4]").layout == layout


def test_a_warning_says_where_the_frameworks_defaults_change_the_answer(loaded):
    (warning,) = loaded(f"op: AvgPool2d, {IMAGE}, kernel_size: 3, stride: 2, padding: 1").warnings
    assert "PyTorch, so it has count_pad: true" in warning
    assert loaded(f"op: AvgPool2d, {IMAGE}, kernel_size: 3, stride: 2").warnings == ()


@pytest.mark.parametrize(
    ("keys", "right", "warns"),
    [
        (f"op: Resize, {ROW}, sizes: 2, mode: nearest", [20, 40], "ONNX's, write nearest: round_down;"),
        (f"op: Resize, {ROW}, sizes: 2, mode: nearest, nearest_mode: round_prefer_floor", [10, 30], ""),
        (f"op: Resize, {ROW}, sizes: 2, mode: nearest, nearest: round_up", [20, 40], ""),
        (f"op: Resize, {ROW}, sizes: 2, mode: linear", [15, 35], ""),
        (f"op: resize, {ROW}, sizes: 2, mode: nearest", [20, 40], ""),
        (f"op: avg_pool1d, {ROW}, filter: 3, stride: 3, pad: 1", [15, 35], "PyTorch's, write count_pad: true;"),
        (f"op: AVGPOOL1D, {ROW}, filter: 3, stride: 3, pad: 1", [15, 35], "PyTorch's, write count_pad: true;"),
        (f"op: avg_pool1d, {ROW}, filter: 3, stride: 3, pad: 1, count_pad: false", [15, 35], ""),
    ],
)  # fmt: skip
def test_a_shared_name_keeps_padchecks_meaning_and_names_the_key_that_settles_it(
    loaded, keys, right, warns
):
    case = loaded(keys)
    assert values(case) == right
    assert [warns in warning for warning in case.warnings] == [True] * bool(warns)


def test_a_file_that_the_framework_would_refuse_still_opens_and_says_whose_defaults_it_has(loaded):
    case = loaded(f"op: interpolate, {ROW}, size: 3, method: area")
    assert values(case) == [12.5, 25, 37.5]
    assert "has padcheck's defaults" in case.warnings[0]


def test_defaults_reach_a_frameworks_keys(loaded):
    case = loaded(
        "defaults: {op: Upsample, shape: [3], recompute_scale_factor: true}\n"
        "cases: [{scale_factor: 1.5}]"
    )
    assert case.size == (4,)


@pytest.mark.parametrize(
    ("keys", "w_shape"),
    [
        ("op: conv, filters: 8, kernel_size: 3, in_channels: 4", (8, 4, 3, 3)),
        ("op: conv, filter: [3, 2, 4, 8]", (8, 4, 3, 2)),
        ("op: conv2d, filters: [3, 2, 2, 8]", (8, 2, 3, 2)),
        ("op: conv_transpose, filter: [3, 2, 5, 4]", (4, 5, 3, 2)),
        ("op: Conv2DTranspose, filters: 5, kernel_size: 3, strides: 2, padding: same", (4, 5, 3, 3)),
        ("op: depthwise_conv2d, filter: [3, 2, 4, 2], strides: [1, 1, 1, 1], padding: SAME", (8, 1, 3, 2)),
    ],
)  # fmt: skip
def test_channels_may_be_given_as_frameworks_give_them(loaded, keys, w_shape):
    assert loaded(f"{keys}, shape: [1, 6, 6, 4], layout: NHWC").w_shape == w_shape


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        (f"op: AvgPool2d, {IMAGE}", "PyTorch's AvgPool2d: kernel_size: missing"),
        (f"op: AvgPool2d, {ROW}, kernel_size: 2", "is 2-D, but the input is 1-D"),
        (f"op: AvgPool2d, {IMAGE}, kernel_size: 0", "kernel_size: got 0"),
        (f"op: AvgPool2d, {IMAGE}, kernel_size: 2, ceil_mod: true", "did you mean ceil_mode?"),
        (f"op: Conv2D, {IMAGE}, kernel_size: 2, activation: relu", "activation: "),
        (f"op: grid_sample, {IMAGE}", "padcheck can't express it"),
        (f"op: maxunpool2d, {IMAGE}", "did you mean PyTorch's MaxUnpool2d?"),
        (f"op: conv, {IMAGE}, filter: 2, in_channels: 3", "in_channels: is 3, but the input, as HW, has 1"),
        (f"op: conv, {IMAGE}, filter: 2, filters: 3, out_channels: 2", "filters: it means out_channels: 3"),
        (f"op: conv, {IMAGE}, filter: [2, 2, 3, 1]", "it is for 3 input channels"),
        ("op: conv, shape: [1, 3, 4, 4], layout: NCHW, filter: [8, 3, 3, 3]", "fits both"),
        (f"op: pool_unpool, {IMAGE}, filter: 2, stride: 2, output_shape: 5", "which is [4, 4]"),
    ],
)  # fmt: skip
def test_what_is_wrong_is_named(loaded, keys, says):
    with pytest.raises(api.BadInput) as raised:
        loaded(keys)
    assert says in str(raised.value)


@pytest.mark.parametrize(
    "keys",
    [
        "op: Resize, shape: [1, 1, 1, 4], layout: NCHW, sizes: [1, 2]",
        "op: Resize, shape: [1, 1, 1, 4], layout: NCHW, sizes: [1, 1, 1, 2]",
        "op: Resize, shape: [1, 1, 1, 4], layout: NCHW, scales: [1, 1, 1, 0.5]",
        "op: Resize, shape: [1, 1, 4], layout: NCW, sizes: 2",
        "op: Resize, shape: [1, 1, 4], layout: NCW, scales: 0.5",
        "op: Resize, shape: [1, 4, 1], layout: NWC, sizes: [1, 2, 1]",
        "op: Resize, shape: [1, 4, 1], layout: HWC, size: [1, 2]",
        "op: Resize, shape: [1, 1, 4], data_format: channels_first, scale_factor: [0.5]",
    ],
)
def test_a_shared_name_warns_in_every_layout(loaded, keys):
    case = loaded(f"{keys}, mode: nearest, input: [10, 20, 30, 40]")
    assert values(case) == [20, 40]
    (warning,) = case.warnings
    assert "For ONNX's, write nearest: round_down;" in warning


def test_whole_sizes_must_leave_n_and_c_alone(loaded):
    keys = "op: resize, shape: [2, 3, 4], layout: NCW, mode: nearest"
    assert loaded(f"{keys}, sizes: [2, 3, 5]").size == (5,)
    with pytest.raises(api.BadInput, match="sizes: 3 entries"):
        loaded(f"{keys}, sizes: [1, 1, 5]")


def test_a_framework_that_refuses_the_keys_does_not_count_as_agreeing(loaded):
    (warning,) = loaded(f"op: avgPool, {ROW}, filter: 2, stride: 2").warnings
    assert "TF.js's doesn't take these keys, so it wasn't compared" in warning


@pytest.mark.parametrize(
    "keys",
    [
        "op: conv2d, filter: [3, 3, 3, 8], strides: 2, padding: VALID",
        "op: conv2d, filter: [3, 3, 3, 8], strides: 2, padding: SAME",
        "op: conv2d, filters: [3, 3, 3, 8], strides: [1, 2, 2, 1], padding: SAME",
        "op: maxPool, filter: 2, stride: 2",
        "op: cropAndResize, boxes: [[0, 0, 1, 1]], size: 2",
    ],
)
def test_a_shared_name_is_quiet_where_every_framework_agrees(loaded, keys):
    assert loaded(f"{keys}, shape: [1, 4, 4, 3], layout: NHWC").warnings == ()


@pytest.mark.parametrize(
    "keys",
    [
        f"op: interpolate, {IMAGE}, size: 3, mode: cubic, antialias",
        f"op: interpolate, {IMAGE}, size: 3, mode: bilinear, align_corners",
        f"op: interpolate, {IMAGE}, scale_factor: 1.4, recompute_scale_factor",
        f"op: resize, {IMAGE}, size: 3, mode: bilinear, align_corners",
        f"op: resizeBilinear, {IMAGE}, size: [3, 3], halfPixelCenters",
        f"op: AveragePool, {IMAGE}, kernel_shape: 3, strides: 2, ceil_mode",
    ],
)
def test_every_word_for_a_flag_means_the_same(loaded, keys):
    for flag, words in {"true": ("yes", "On", "1"), "false": ("no", "OFF", "0")}.items():
        right = loaded(f"{keys}: {flag}")
        for word in words:
            case = loaded(f"{keys}: {word}")
            assert (case.meaning(), case.warnings) == (right.meaning(), right.warnings)


def test_a_bias_of_1_is_no_flag(loaded):
    assert loaded(f"op: Conv1d, {ROW}, kernel_size: 2, bias: 1").bias == (1,)


@pytest.mark.parametrize("op", ["MaxPool2d", "AvgPool2d", "Conv2d", "ConvTranspose2d", "AveragePool", "Conv2D"])  # fmt: skip
def test_padding_that_is_left_out_is_valid(loaded, op):
    assert loaded(f"op: {op}, {IMAGE}, filter: 2, stride: 2").pad == "valid"


@pytest.mark.parametrize(("keys", "first"), [("filter: [3, 1]", 3.667), ("ksize: [3, 1]", 1.667)])
def test_padchecks_keys_keep_their_axis_order_beside_opencvs_names(loaded, keys, first):
    assert values(loaded(f"op: blur, {IMAGE}, {keys}"))[0] == pytest.approx(first, abs=1e-3)


@pytest.mark.heavy
def test_keys_that_are_another_frameworks_are_pointed_out(loaded):
    (warning,) = loaded(f"op: Upsample, {ROW}, scales: [1.75], mode: linear").warnings
    assert "its keys are ONNX's" in warning
    assert "coordinates: asymmetric" in warning


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("keys", "size"),
    [
        ("op: Upsample, shape: [1, 1, 2, 2], scales: [1, 1, 1, 2]", (2, 4)),
        ("op: ConvTranspose, shape: [1, 1, 3], kernel_shape: [3], strides: [2], output_shape: [6]", (6,)),
    ],
)  # fmt: skip
def test_keys_that_only_one_framework_takes_are_read_as_its_own(loaded, keys, size):
    case = loaded(keys)
    assert case.y_shape[2:] == size
    assert "is read as ONNX's" in case.warnings[-1]


@pytest.mark.parametrize(
    ("keys", "right"),
    [
        ("op: Resizing, shape: [1, 4], input: ramp, size: [1, 2]", [1.5, 3.5]),
        ("op: copyMakeBorder, shape: [1, 3], input: ramp, pad: [[0, 0], [2, 0]], mode: reflect", [3, 2, 1, 2, 3]),
    ],
)  # fmt: skip
def test_padchecks_keys_stand_in_for_a_frameworks_required_ones(loaded, keys, right):
    assert values(loaded(keys)) == pytest.approx(right)


def test_a_required_key_that_nothing_replaces_is_still_missing(loaded):
    with pytest.raises(api.BadInput, match="width: missing"):
        loaded("op: Resizing, shape: [1, 4], height: 1")
