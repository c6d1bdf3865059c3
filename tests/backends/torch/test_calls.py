"""What PyTorch's calls mean, without PyTorch."""

import pytest
from pasting import pasted, problem_with

from padcheck.backends.call import Unsupported
from padcheck.backends.registry import backend_from

ROW, IMAGE = [1, 1, 4], [1, 1, 4, 4]


def values(call, shape, **keys):
    made = pasted(call, shape, input="ramp", **keys)
    return made.answer(made.tensors()).values.ravel().tolist()


@pytest.mark.parametrize(
    ("call", "shape", "right"),
    [
        ("nn.AvgPool2d(3, 2, 1)", IMAGE, [14 / 9, 30 / 9, 57 / 9, 11]),
        ("F.avg_pool2d(x, 3, 2, 1, False, False)", IMAGE, [3.5, 5, 9.5, 11]),
        ("nn.AvgPool2d(2, divisor_override=1)", IMAGE, [14, 22, 46, 54]),
        ("nn.MaxPool2d(2)", [1, 4, 4], [6, 8, 14, 16]),
        # The layer's fifth argument is return_indices, and the function's is ceil_mode.
        ("nn.MaxPool1d(3, 2, 0, 1, True)", ROW, [3]),
        ("F.max_pool1d(x, 3, 2, 0, 1, True)", ROW, [3, 4]),
        ("nn.LPPool1d(1, 2)", ROW, [3, 7]),
        ("nn.AdaptiveAvgPool2d((None, 1))", IMAGE, [2.5, 6.5, 10.5, 14.5]),
        ("nn.MaxUnpool1d(2)", ROW, [0, 2, 0, 4]),
        ("F.interpolate(x, scale_factor=1.75)", ROW, [1, 1, 2, 2, 3, 3, 4]),
        ("F.interpolate(x, 2, mode='nearest-exact')", ROW, [2, 4]),
        ("F.interpolate(x, 3, mode='area')", ROW, [1.5, 2.5, 3.5]),
        ("nn.Upsample(3, mode='linear', align_corners=True)", ROW, [1, 2.5, 4]),
        ("nn.UpsamplingBilinear2d(2)", IMAGE, [1, 4, 13, 16]),
        ("F.pad(x, (1, 0, 0, 1), value=9)", [1, 1, 1, 2], [9, 1, 2, 9, 9, 9]),
        ("F.pad(x, (2, -1), 'reflect')", ROW, [3, 2, 1, 2, 3]),
        ("nn.CircularPad1d(1)", ROW, [4, 1, 2, 3, 4, 1]),
        ("torch.narrow(x, -1, -3, 2)", ROW, [2, 3]),
    ],
)
def test_an_everyday_call(call, shape, right):
    assert values(call, shape) == pytest.approx(right)


@pytest.mark.parametrize(
    ("call", "right"),
    [
        ("nn.Conv1d(1, 1, 2, padding='same')", [21, 32, 43, 4]),
        ("nn.Conv1d(1, 1, 2, 2, 1, padding_mode='circular')", [14, 32, 14]),
        ("F.conv1d(x, w, None, 1, 0, 2)", [31, 42]),
        ("nn.ConvTranspose1d(1, 1, 2, 2, 1, 1)", [10, 2, 20, 3, 30, 4, 40]),
        ("nn.ConvTranspose1d(1, 1, 2, 2)(x, output_size=[9])", [1, 10, 2, 20, 3, 30, 4, 40, 0]),
        ("torch.convolution(x, w, None, [1], [0], [1], True, [0], 1)", [1, 12, 23, 34, 40]),
    ],
)
def test_a_convolution(call, right):
    assert values(call, ROW, weights=[1, 10]) == right


def test_a_functions_weights_may_be_given_by_their_shape():
    made = pasted("F.conv_transpose2d(x, weight, groups=2)", [1, 4, 5, 5], filter=[4, 3, 2, 1])
    assert (made.out_channels, made.filter, made.w_shape) == (6, (2, 1), (4, 3, 2, 1))


@pytest.mark.parametrize(
    ("printed", "built"),
    [
        (
            "(0): Conv2d(1, 2, kernel_size=(3, 3), stride=(1, 1), padding=same, padding_mode=reflect)",
            "nn.Conv2d(1, 2, 3, padding='same', padding_mode='reflect')",
        ),
        ("LazyConv2d(0, 2, kernel_size=(3, 3), stride=(2, 2))", "nn.Conv2d(1, 2, 3, 2)"),
        ("ConstantPad2d(padding=(1, 1, 1, 1), value=-inf)", "nn.ConstantPad2d(1, -math.inf)"),
        ("UpsamplingNearest2d(size=3, mode='nearest')", "F.interpolate(x, 3)"),
        ("Upsample(scale_factor=2.0, mode=nearest)", "F.interpolate(x, None, 2)"),
    ],
)
def test_a_printed_module(printed, built):
    made = pasted(printed, IMAGE)
    assert (made.meaning(), made.warnings) == (pasted(built, IMAGE).meaning(), ())


@pytest.mark.parametrize(
    ("printed", "hidden"),
    [
        (
            "AvgPool2d(kernel_size=3, stride=2, padding=1)",
            "ceil_mode, count_include_pad or divisor",
        ),
        ("Upsample(scale_factor=2.0, mode='bilinear')", "Upsample's align_corners, so"),
        ("Upsample(scale_factor=1.3, mode='nearest')", "Upsample's recompute_scale_factor, so"),
    ],
)
def test_a_printed_module_warns_of_what_it_hides(printed, hidden):
    assert hidden in pasted(printed, IMAGE).warnings[0]


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("nn.Conv2d(3, 8, 3)", "in_channels: is 3, but the input, as NCHW, has 1 channel"),
        ("nn.Conv2d(1, 1, 3, dtype=torch.float16)", "dtype: it computes in another type"),
        ("nn.Conv2d(1, 1, 3, padding=(1,), padding_mode='reflect')", "or a list of 2"),
        ("nn.ConvTranspose2d(1, 1, 3, padding='same')", "padding: got 'same'"),
        ("F.conv2d(x, w)", "doesn't say how large its weights are"),
        ("nn.MaxPool1d(2)", "its input is NCW or CW, but shape has 4 axes"),
        ("nn.LPPool2d(2, (3,))", "kernel_size: got (3,)"),
        ("F.max_unpool2d(x, i, 2, output_size=(5, 5))", "output_size: it differs from shape"),
        ("F.interpolate(x, 2, 2.0)", "one of size and scale_factor"),
        ("F.interpolate(x, 2, mode='linear')", "linear is for 1 spatial axis"),
        ("F.interpolate(x, 2, align_corners=False)", "the mode nearest doesn't take it"),
        ("UpsamplingNearest2d(size=3, mode='bilinear')", "mode: it has no such argument"),
        ("F.pad(x, (1, 1, 1, 1, 1, 1, 1, 1))", "can't be the spatial ones of any layout"),
        ("torch.narrow(x, 2, 3, 2)", "it leaves the axis's 4 cells"),
        ("nn.FractionalMaxPool2d(2, output_ratio=0.5)", "placed at random"),
        ("nn.PixelShuffle(2)", "between channels and space"),
    ],
)
def test_a_call_that_is_refused(call, says):
    assert says in problem_with(call, IMAGE)


@pytest.mark.parametrize(
    "call", ["nn.MaxPool2d(2, 2, 2)", "nn.Conv2d(1, 1, 3, 2, 'same')", "nn.ReflectionPad2d(4)"]
)
def test_what_the_docs_forbid_isnt_run(call):
    made = pasted(call, IMAGE)
    with pytest.raises(Unsupported) as raised:
        backend_from("torch").spell_case(made, made.tensors())
    assert raised.value.obstacle == "forbidden"
