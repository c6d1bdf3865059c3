import pytest

from padcheck import api

IMAGE = "shape: [1, 4, 4, 2], layout: NHWC"
TAKERS = """
- {op: pad, shape: [4], pad: 1}
- {op: adaptive_max_pool, shape: [4], size: 2}
- {op: resize, shape: [4], size: 2, method: linear}
"""


def file(defaults, case, others=""):
    return f"defaults: {{{defaults}}}\ncases:\n- {{{case}}}{others}"


@pytest.mark.parametrize(
    ("default", "case"),
    [
        ("padding_mode: reflect", "op: conv, filter: 3, pad: 1"),
        ("padding_mode: reflect", "op: Conv2d, kernel_size: 3, padding: 1"),
        ("padding_mode: reflect", "op: ConvTranspose2d, kernel_size: 3"),
        ("padding_mode: reflect", "steps: [{op: conv, filter: 3, pad: 1}]"),
        ("size: 7", "op: conv_transpose, filter: 3, stride: 2, pad: same"),
        ("size: 7", "op: Conv2DTranspose, filter: 3, stride: 2, pad: same"),
        ("output_size: 4", "op: conv_transpose, filter: 3, stride: 2"),
        ("output_size: 4", "op: pool_unpool, filter: 3, stride: 2"),
    ],
)
def test_a_default_that_the_first_release_passed_over_is_still_passed_over(loaded, default, case):
    case = f"name: c, {IMAGE}, {case}"
    assert loaded(file(default, case, TAKERS)).meaning() == loaded(case).meaning()
    with pytest.raises(api.BadInput, match="no case in this file takes it"):
        loaded(file(default, case))


def test_the_newer_keys_may_be_defaults_under_spellings_of_their_own(loaded):
    assert loaded(file("pad_mode: wrap", f"op: conv, {IMAGE}, filter: 2")).pad_mode == "wrap"
    transposed = f"op: conv_transpose, {IMAGE}, filter: 2, stride: 2"
    assert loaded(file("output_shape: 9", transposed)).size == (9, 9)


@pytest.mark.parametrize(
    ("default", "case"),
    [
        ("scale: 2", "op: Resizing, height: 2, width: 3"),
        ("size: 2", "op: Resizing, height: 2, width: 3"),
        ("scale: 2", "op: interpolate, size: 3"),
        ("size: 3", "op: Upsample, scale_factor: 2"),
        ("scale: 3", "op: UpSampling2D"),
        ("pad: 1", "op: Cropping2D, cropping: 1"),
        ("coordinates: asymmetric", "op: resizeBilinear, size: [3, 3], halfPixelCenters: true"),
        ("method: nearest", "op: resizeBilinear, size: [3, 3]"),
        ("mode: reflect", "op: ZeroPad2d, padding: [0, 0, 1, 1]"),
        ("size: 8", "op: GlobalAveragePooling2D"),
        ("groups: 1", "op: DepthwiseConv2D, kernel_size: 2"),
        ("out_channels: 2", "op: DepthwiseConv2D, kernel_size: 2, depth_multiplier: 2"),
        ("out_channels: 2", "op: Conv2D, filters: 3, kernel_size: 2"),
        ("out_channels: 2", "op: depthwise_conv2d, filter: [2, 2, 2, 3], strides: 1, padding: SAME"),
        ("out_channels: 2", "call: 'tf.nn.conv2d(x, w, 1, \"SAME\")', filter: [2, 2, 2, 3]"),
    ],
)  # fmt: skip
def test_a_default_gives_way_to_the_name_and_to_the_cases_own_keys(loaded, default, case):
    case = f"name: c, {IMAGE}, {case}"
    assert loaded(file(default, case)).meaning() == loaded(case).meaning()


@pytest.mark.parametrize(
    ("default", "case"),
    [
        ("value: 5", "op: ZeroPadding2D, padding: 1"),
        ("coordinates: asymmetric", "op: Upsample, size: 3, mode: nearest-exact"),
        ("bias: [1, 2]", "op: Conv2D, kernel_size: 2, use_bias: false"),
    ],
)
def test_a_default_that_the_framework_has_no_room_for_is_not_taken(loaded, default, case):
    with pytest.raises(api.BadInput, match="no case in this file takes it"):
        loaded(file(default, f"{IMAGE}, {case}"))


@pytest.mark.parametrize(
    ("default", "case", "key", "right"),
    [
        ("pad: 1", "op: ZeroPad2d", "pad", ((1, 1), (1, 1))),
        ("pad: same", "op: LazyConv2d, kernel_size: 3, stride: 2", "pad", "same"),
        ("stride: 1", "op: MaxPool2D, pool_size: 2", "stride", (1, 1)),
        ("out_channels: 4", "op: Conv2D, kernel_size: 2, activation: linear", "out_channels", 4),
        ("weights: ones", "op: DepthwiseConv2D, kernel_size: 2", "weights", "ones"),
        ("bias: [1, 2]", "op: LazyConv2d, kernel_size: 2", "bias", (1, 2)),
        ("method: cubic", "op: Resizing, height: 2, width: 3", "method", "cubic"),
        ("coordinates: align_corners", "op: Upsample, size: 3, mode: bilinear", "coordinates", "align_corners"),
    ],
)  # fmt: skip
def test_a_default_reaches_what_the_framework_leaves_open(loaded, default, case, key, right):
    made = loaded(file(default, f"{IMAGE}, {case}"))
    assert getattr(made, key) == right
    assert not any("file's defaults" in warning for warning in made.warnings)


def test_a_default_that_the_first_release_took_still_holds_and_is_pointed_out(loaded):
    case = loaded(file("ceil: true", f"op: MaxPool2D, {IMAGE}, pool_size: 3, strides: 2"))
    assert case.ceil
    (warning,) = case.warnings
    assert "With ceil from the file's defaults, the answer isn't that of Keras's" in warning
