import pytest

from padcheck import api
from padcheck.backends.readers import Owner, readers


def problem(**keys):
    try:
        api.case(**{"shape": [4, 4], **keys})
    except api.BadInput as error:
        return str(error)
    return ""


@pytest.mark.parametrize(
    "keys",
    [
        *[
            {"op": op, key: 1}
            for op in ("max_pool", "resize", "pad")
            for key in ("filters", "in_channels", "output_shape", "grid", "eps", "side")
        ],
        *[{"op": "conv", key: 1} for key in ("output_shape", "stride_h", "pad_w", "filter_h")],
        *[{"op": op} for op in ("avg_unpool", "min_pool", "convt", "qconv")],
        {"op": "resize", "scale_x": 2},
        {"op": "resize", "model": 2},
        {"op": "resize", "method": "lanczos2"},
        {"op": "resize", "coordinates": "symmetric"},
        {"op": "resize", "layout": "NWHC"},
    ],
)
def test_no_hint_has_another_meaning(keys):
    said = problem(**keys)
    assert said
    assert "did you mean" not in said


@pytest.mark.parametrize("op", ["conv", "resize", "Conv2d"])
def test_no_frameworks_argument_is_taken_for_a_slip(op):
    words = {
        w for each in readers() for name in each.functions for w in Owner(each, name).parameters
    }
    assert {"dsize", "height"} <= words
    words.discard("steps")  # It is padcheck's own key too, and has a message of its own.
    assert [word for word in words if "did you mean" in problem(op=op, **{word: 1})] == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("padd", "pad"), ("strid", "stride"), ("iflter", "filter"), ("kernels", "kernel")],
)  # fmt: skip
def test_a_slip_still_gets_its_hint(typed, meant):
    assert f"did you mean {meant}?" in problem(op="conv", **{typed: 1})


@pytest.mark.parametrize("op", ["nn.AvgPool2d", "tf.nn.max_pool", "AvgPool2d(2)", "nn.Conv2d(1, 1, 3)"])  # fmt: skip
def test_code_under_op_is_pointed_to_call(op):
    assert "goes under call" in problem(op=op)
