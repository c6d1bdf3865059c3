import numpy as np
import pytest
from helpers import case, needs, reference, results_on

from padcheck import api

CROPS = [
    case("pad", [5], pad=[[-1, -1]]),
    case("pad", [1, 4, 5, 2], layout="NHWC", pad=[[-1, 0], [-2, -1]]),
    case("pad", [1, 2, 4, 5], layout="NCHW", pad=[[-1, 2], [1, -2]], value=7),
]


@pytest.mark.parametrize(
    ("size", "pad", "mode", "expected"),
    [
        (5, [-1, -1], "constant", [2, 3, 4]),
        (4, [-1, 2], "constant", [2, 3, 4, 0, 0]),
        (4, [-1, 2], "wrap", [2, 3, 4, 2, 3]),
        (4, [3, -2], "reflect", [2, 1, 2, 1, 2]),
        (3, [-4, 2], "constant", [0]),
    ],
)
def test_cropping_comes_first(size, pad, mode, expected):
    assert reference("pad", [size], input="ramp", pad=[pad], mode=mode) == expected


def test_a_cropped_cell_gets_no_gradient():
    assert reference("pad", [4], pad=[[1, -2]], mode="edge", grad="input", cotangent="ramp") == [3, 3, 0, 0]  # fmt: skip


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"op": "pad", "pad": -2}, "no cells are left on W; if that is the point"),
        ({"op": "pad", "pad": [[-4, 1]], "mode": "edge"}, "leaves edge no cell to copy"),
        ({"op": "conv", "filter": 1, "pad": -1}, "use a whole number from 0 up"),
    ],
)
def test_a_crop_that_means_nothing_is_refused(keys, message):
    with pytest.raises(api.BadInput, match=message):
        api.case(shape=[4], **keys)


def test_a_kernel_gets_it_only_if_it_asks():
    def clamps(case, x, weights):
        return np.pad(x, ((0, 0), (0, 0), *np.maximum(case.pad, 0)))

    cases = [CROPS[0], case("pad", [5], pad=1)]
    unasked, plain = (each.results[0] for each in api.run(cases, clamps).cases)
    assert (unasked.verdict, unasked.message, plain.verdict) == ("unsupported", "clamps.negative_pad isn't set", "ok")  # fmt: skip
    clamps.negative_pad = True
    ((_, asked),) = api.run(cases, clamps).mismatches
    assert (asked.verdict, asked.cause) == ("shape", "negative-pad-ignored")


@pytest.mark.parametrize(
    ("backend", "verdicts"),
    [
        ("onnxruntime", ["ok"] * 3),
        *[
            pytest.param(*row, marks=pytest.mark.heavy)
            for row in [
                ("torch", ["ok"] * 3),
                ("jax", ["ok"] * 3),
                ("keras-torch", ["ok", "ok", "unsupported"]),
                ("pillow", ["ok", "ok", "unsupported"]),
            ]
        ],
    ],
)
def test_frameworks_crop(backend, verdicts):
    needs(backend)
    assert [result.verdict for result in results_on(backend, CROPS)] == verdicts


@pytest.mark.heavy
def test_torch_mirrors_cells_that_it_crops():
    needs("torch")
    (result,) = results_on("torch", [case("pad", [4], input="ramp", pad=[[2, -2]], mode="reflect")])
    assert (result.output.values.tolist(), result.cause) == ([3, 2, 1, 2], "crop-after-padding")
