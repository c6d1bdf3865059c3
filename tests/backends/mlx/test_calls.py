"""What MLX's calls are read as, and which are refused. None of this needs MLX."""

import pytest
from pasting import pasted, problem_with

from padcheck.backends.call import Unsupported
from padcheck.backends.readers import owners_of
from padcheck.backends.registry import backend_from

TENS = {"weights": [1, 10]}


@pytest.mark.parametrize(
    ("call", "shape", "keys", "expected"),
    [
        ("mx.conv1d(x, w, 1, 1)", [1, 3, 1], TENS, [10, 21, 32, 3]),
        ("mlx.core.conv_general(x, w, padding=([1], [0]))", [1, 3, 1], TENS, [10, 21, 32]),
        ("mx.conv_general(x, w, flip=True)", [1, 3, 1], TENS, [12, 23]),
        ("mx.conv_transpose1d(x, w, 2, 0, 1, 1)", [1, 2, 1], TENS, [1, 10, 2, 20, 0]),
        ("mlx.nn.Conv1d(1, 1, 2)(x)", [1, 3, 1], TENS | {"bias": [100]}, [121, 132]),
        ("mlx.nn.ConvTranspose1d(1, 1, 2, 2, 1)", [1, 2, 1], TENS, [10, 2]),
        ("mx.convolve(x, w, 'same')", [3], TENS, [1, 12, 23]),
        ("mlx.nn.MaxPool1d(2)", [1, 5, 1], {}, [2, 4]),
        ("mlx.nn.layers.AvgPool1d(2, 2, 1)", [1, 2, 1], {}, [0.5, 1]),
        ("mx.pad(x, (1, 2), constant_values=7)", [1], {}, [7, 1, 7, 7]),
        ("mlx.nn.Upsample(0.5)", [1, 4, 1], {}, [1, 3]),
        ("mlx.nn.Upsample(1.5)", [1, 2, 1], {}, [1, 1, 2]),
        ("mlx.nn.Upsample(1.25)", [1, 4, 1], {}, [1, 2, 3, 3, 4]),
        ("mlx.nn.Upsample((0.5, 1.5))", [1, 2, 2, 1], {}, [1, 1, 2]),
        ("mlx.nn.Upsample(2, 'linear')", [1, 2, 1], {}, [1, 1.25, 1.75, 2]),
        ("mlx.nn.Upsample(1.5, 'linear')", [1, 3, 1], {}, [1, 5 / 3, 7 / 3, 3]),
    ],
)
def test_everyday_calls_have_these_values(call, shape, keys, expected):
    made = pasted(call, shape, input="ramp", **keys)
    assert made.answer(made.tensors()).values.ravel().tolist() == pytest.approx(expected)


def test_two_lists_of_padding_are_the_starts_and_the_ends():
    made = pasted("mx.conv_general(x, w, padding=([1, 2], [0, 3]))", [1, 4, 4, 1], filter=2)
    assert (made.layout, made.pad) == ("NHWC", ((1, 0), (2, 3)))


def test_its_names_stay_pytorchs():
    assert [owner.framework for owner in owners_of("AvgPool2d")] == ["PyTorch"]
    assert pasted("mlx.nn.AvgPool2d(2)", [1, 4, 4, 1]).call.framework == "MLX"


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("mx.conv2d(x, w, padding='same')", "padding: got 'same'"),
        ("mx.conv2d(x, w, stride=(2,))", "a list of 2"),
        ("mx.conv2d(x, weight=w)", "only by position"),
        ("mx.conv2d(x, w, stream=mx.cpu)", "default device"),
        ("mx.conv_general(x, w, 2, input_dilation=2)", "input_dilation: with a stride too"),
        ("mx.conv_transpose2d(x, w, 2, output_padding=2)", "output_padding"),
        ("mlx.nn.Conv2d(3, 8, 3)", "as NHWC, has 2 channels"),
        ("mlx.nn.MaxPool2d(2, ceil_mode=True)", "no such argument"),
        ("mlx.nn.Upsample(2, 'bilinear')", "one of 'nearest', 'linear', 'cubic'"),
        ("mlx.nn.Upsample(2, 'linear', True, True)", "can't go with align_corners"),
        ("mlx.nn.Upsample(0.1)", "leaves no cells"),
        ("mx.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)], 'wrap')", "mode: got 'wrap'"),
    ],
)
def test_what_is_refused_says_why(call, says):
    keys = {"filter": 2} if call.startswith("mx.conv") else {}
    assert says in problem_with(call, [1, 4, 4, 2], **keys)


def test_groups_that_its_docs_forbid_are_unsupported():
    made = pasted("mx.conv_transpose2d(x, w, groups=2)", [1, 4, 4, 2], filter=2)
    with pytest.raises(Unsupported, match="no groups") as refusal:
        backend_from("mlx").spell(made, made.tensors())
    assert refusal.value.obstacle == "forbidden"
