import itertools
import json

import numpy as np
import pytest
from helpers import case, needs, write

from padcheck.core.outcome import Outcome
from padcheck.core.trial import Prepared
from padcheck.engine.diagnosis.inquiry import diagnose
from padcheck.formats.cases.load import load_cases
from padcheck.ops.registry import op_of

MODES = ["reflect", "edge", "wrap", "symmetric"]


def source(position, size, mode):
    while not 0 <= position < size:
        if mode == "edge" or size == 1:
            return min(max(position, 0), size - 1)
        if mode == "wrap":
            return position % size
        repeats = mode == "symmetric"
        position = -position - repeats if position < 0 else 2 * size - 2 + repeats - position
    return position


def looped(made, data):
    """The output, and the gradients in the input and in the weights."""
    x, w, dy = data.x, data.w, data.dy
    y, dx, dw = np.zeros(dy.shape), np.zeros(x.shape), np.zeros(w.shape)
    for out, tap in itertools.product(np.ndindex(*dy.shape[2:]), np.ndindex(*made.filter)):
        cell = [
            source(o * a.stride + t * a.dilation - a.before, a.size, made.pad_mode)
            for o, t, a in zip(out, tap, made.axes, strict=True)
        ]
        y[:, :, *out] += x[:, :, *cell] @ w[:, :, *tap].T
        dx[:, :, *cell] += dy[:, :, *out] @ w[:, :, *tap]
        dw[:, :, *tap] += dy[:, :, *out].T @ x[:, :, *cell]
    return y, dx, dw


def all_three(made, data):
    return [made.changed(grad=grad).answer(data).values for grad in (None, "input", "weights")]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("size", "window"),
    [
        ([5, 4], {"filter": [3, 2], "stride": [2, 1], "pad": [[1, 2], [0, 1]]}),
        ([4], {"filter": 4, "dilation": 2, "pad": "same_lower"}),
        ([3], {"filter": 2, "pad": [[7, 9]]}),
        ([1, 2], {"filter": 3, "pad": "same"}),
    ],
)
def test_the_reference_and_its_gradients_agree_with_plain_loops(mode, size, window):
    layout = "NC" + "HW"[-len(size) :]
    keys = {"out_channels": 3, "pad_mode": mode, "grad": "input"}
    made = case("conv", [2, 2, *size], layout=layout, **keys, **window)
    data = made.tensors()
    for ours, theirs in zip(all_three(made, data), looped(made, data), strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.heavy
@pytest.mark.parametrize("mode", ["zeros", "reflect", "replicate", "circular"])
@pytest.mark.parametrize("window", [{"padding": (2, 1), "stride": 2}, {"padding": "same"}])
@pytest.mark.filterwarnings("ignore:Using padding='same'")
def test_it_means_what_torchs_padding_mode_does(mode, window, tmp_path):
    needs("torch")
    import torch

    keys = {"groups": 2, "dilation": [1, 2], "padding_mode": mode, **window}
    shared = {"op": "conv", "shape": [2, 4, 6, 7], "layout": "NCHW", "grad": "input"}
    (made,) = load_cases(
        [write(tmp_path / "c.json", json.dumps(shared | keys | {"filter": [4, 3]}))]
    )
    data = made.tensors()
    layer = torch.nn.Conv2d(4, 4, (4, 3), bias=False, **keys).double()
    layer.weight.data = torch.tensor(data.w).double()
    x = torch.tensor(data.x).double().requires_grad_()
    y = layer(x)
    y.backward(torch.tensor(data.dy).double())
    for ours, theirs in zip(all_three(made, data), (y, x.grad, layer.weight.grad), strict=True):
        np.testing.assert_array_equal(ours, theirs.detach().numpy())


def diagnosis_of(made, theirs):
    def ask(other, data):
        return Outcome.of(theirs(other).answer(data).values)

    prepared = Prepared.of(made)
    return diagnose(prepared.ending_in(ask(made, prepared.data)), ask)


@pytest.mark.parametrize(("mode", "word"), [("constant", "zeros"), ("symmetric", "symmetric")])
@pytest.mark.parametrize("grad", [None, "input"])
def test_another_mode_is_named(mode, word, grad):
    made = case("conv", [6], filter=3, pad=2, pad_mode="reflect", grad=grad)
    found = diagnosis_of(made, lambda other: other.changed(pad_mode=mode))
    assert (found.causes, found.sentence) == (("pad-mode",), f"it pads with {word}, not reflect")


def test_windows_that_move_still_copy_their_padding():
    made = case("conv", [7], filter=4, pad="same", pad_mode="wrap")
    found = diagnosis_of(made, lambda other: other.changed(pad="same_lower"))
    assert found.causes == ("same-wrong-side",)


def test_windows_are_measured_through_the_copies():
    made = case("conv", [9], filter=3, pad=2, pad_mode="reflect")
    found = diagnosis_of(made, lambda other: other.changed(pad=[[4, 0]]))
    assert found.sentence == "measured: W has start -4 (right: -2)"


def test_an_infinite_weight_is_defined_on_padding_that_copies():
    made = case("conv", [3], filter=2, pad=1, pad_mode="edge", weights=[np.inf, 1])
    assert not made.answer(made.tensors()).undefined.any()


def test_the_arithmetic_says_which_cells_are_copied():
    made = case("conv", [5], filter=3, pad=2, pad_mode="reflect")
    assert list(op_of(made).arithmetic(made, 0))[-2:] == [
        ("before", "reflect: [-2, -1] copies cells [2, 1]"),
        ("after", "reflect: [5, 6] copies cells [3, 2]"),
    ]
