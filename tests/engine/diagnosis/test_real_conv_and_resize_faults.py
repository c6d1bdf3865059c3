"""Each real fault keeps the one cause that its framework's source bears out."""

import numpy as np
import pytest
from helpers import case, needs, results_on, values

from padcheck.core.diagnosis import UNNAMED_CAUSES

pytestmark = pytest.mark.heavy

VOLUME = {"layout": "DHW", "filter": [2, 3, 3], "stride": [1, 2, 2]}
WHOLE_IMAGE = {"boxes": [[0, 0, 1, 1]], "method": "nearest"}
NEAREST, CUBIC = {"method": "nearest"}, {"method": "cubic"}
GRADIENT = {"grad": "input"}

FAULTS = {
    "tfjs-cpu": [
        ("size-from-first-axis", "conv_transpose", [3, 4], {"filter": [2, 3], "pad": 0}),
        ("size-from-first-axis", "conv_transpose", [3, 4], {"filter": [3, 2], "pad": 0}),
        (
            "size-from-first-axis",
            "conv_transpose",
            [3, 4],
            {"filter": [3, 2], "pad": 0, "grad": "weights"},
        ),
        (
            "size-from-first-axis",
            "conv_transpose",
            [3, 4],
            {"filter": [2, 3], "pad": 0, **GRADIENT},
        ),
        ("coordinate-rule", "resize", [8], {"size": 5, **NEAREST, **GRADIENT}),
        ("coordinate-rule", "resize", [2], {"scale": 1.5, **NEAREST, **GRADIENT}),
        (
            "cotangent-batch-offset",
            "resize",
            [2, 1, 3],
            {"layout": "NCW", "scale": 2, **NEAREST, **GRADIENT},
        ),
        ("oblong-refused", "resize", [2, 3], {"size": 4, "method": "linear", **GRADIENT}),
    ],
    "tfjs-wasm": [
        ("size-from-first-axis", "conv", [3], {"filter": 2, "pad": 0}),
        ("size-from-first-axis", "conv", [3], {"filter": 2, "pad": 0, **GRADIENT}),
        ("size-from-first-axis", "conv_transpose", [3, 4], {"filter": [2, 3], "pad": 0}),
        ("backward-terms-dropped", "conv_transpose", [3, 3, 3], VOLUME),
        ("backward-terms-dropped", "conv", [4, 5, 5], VOLUME | GRADIENT),
        ("backward-terms-dropped", "conv", [4, 5, 5], VOLUME | {"grad": "weights"}),
        (
            "same-unclamped",
            "conv_transpose",
            [3],
            {"filter": 2, "stride": 3, "pad": "same", **GRADIENT},
        ),
        ("crop-rows-copied", "crop_and_resize", [8, 3], {"size": [3, 3], **WHOLE_IMAGE}),
        ("crop-rows-copied", "crop_and_resize", [2, 1], {"size": 1, **WHOLE_IMAGE}),
    ],
    "onnx-reference": [
        ("whole-sample-shifted", "resize", [7], {"size": 17, **CUBIC}),
        ("whole-sample-shifted", "resize", [15], {"size": 21, **NEAREST}),
    ],
    "opencv-dnn": [
        ("same-ignores-dilation", "conv", [1], {"filter": 2, "dilation": 2, "pad": "same_lower"}),
        (
            "same-ignores-dilation",
            "conv",
            [1],
            {"filter": 2, "stride": 2, "dilation": 2, "pad": "same_lower"},
        ),
        ("pointwise-ignores-padding", "conv", [2, 3], {"filter": 1, "pad": [[0, 0], [0, 1]]}),
        # It writes 8 bytes past this output, which OpenCV's allocator always has spare. More would
        # corrupt the heap for the cases below, and a smaller case would be tried on more rows.
        ("pointwise-ignores-padding", "conv_transpose", [1, 40000], {"filter": 1, "pad": [0, 1]}),
        ("dilation-ignored", "conv_transpose", [1, 3], {"filter": [1, 3], "dilation": [1, 2]}),
        (
            "dilation-ignored",
            "conv_transpose",
            [1, 5],
            {"filter": [1, 2], "dilation": [1, 2], "pad": "same_lower"},
        ),
        (
            "transposed-same-trimmed",
            "conv_transpose",
            [2, 1],
            {"filter": 1, "stride": [2, 1], "pad": "same"},
        ),
        ("tie-rounding", "resize", [1, 20], {"size": [1, 54], **NEAREST}),
    ],
    "openvino": [
        (
            "pointwise-ignores-padding",
            "conv_transpose",
            [3],
            {"filter": 1, "dilation": 2, "pad": [[1, 0]], "output_padding": 1},
        ),
        ("transposed-same-short", "conv_transpose", [2], {"filter": 1, "stride": 2, "pad": "same"}),
        ("layout-refused", "resize", [1, 3, 4, 3, 1], {"layout": "NDHWC", "size": 5, **NEAREST}),
    ],
    "keras-torch": [("unpadded-axis-refused", "pad", [4, 4], {"pad": [0, 1], "mode": "reflect"})],
    "mlx": [
        ("ties-to-even", "resize", [2], {"size": 3, **NEAREST}),
        ("coordinate-rule", "resize", [26], {"size": 22, **NEAREST}),
        ("whole-sample-lost", "resize", [1], {"size": 41, **CUBIC}),
    ],
}


@pytest.mark.parametrize("backend", FAULTS)
def test_each_fault_has_its_own_cause_and_no_other(backend):
    needs(backend)
    cases = [case(op, shape, **keys) for _, op, shape, keys in FAULTS[backend]]
    found = [(*result.causes, *result.other_causes) for result in results_on(backend, cases)]
    assert found == [(cause,) for cause, *_ in FAULTS[backend]]


def test_a_channels_last_cubic_resize_is_named_only_where_the_first_column_is_what_is_written():
    """On some processors, OpenVINO writes the first row in its place."""
    needs("openvino")
    made = case("resize", [1, 2, 3, 1], layout="NHWC", size=[3, 4], **CUBIC)
    (result,) = results_on("openvino", [made])
    got = np.reshape(values(result), (3, 4))
    if np.allclose(got[:, 0], [44.27, 69.5, 94.73], atol=0.01):
        assert (*result.causes, *result.other_causes) == ("first-column-only",)
    else:
        assert np.allclose(got[0], [57.47, -39.95, -86.97, -49.7], atol=0.01)
        assert result.cause in UNNAMED_CAUSES
