"""LiteRT, through flatbuffers that the adapter builds itself."""

import pytest
from helpers import EVERYDAY, case, needs, results_on, script_agrees_with_verdict

from padcheck.backends.registry import backend_from
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy

# No two axes are alike, so that a weight or an option in the wrong place shows.
IMAGE = {"shape": [2, 4, 7, 9], "layout": "NCHW"}
VOLUME = {"shape": [2, 2, 4, 5, 7], "layout": "NCDHW"}
WINDOW = {"filter": [2, 3], "stride": [3, 2], "pad": "same"}
WINDOW_3D = {"filter": [2, 3, 1], "stride": [1, 2, 3], "dilation": [2, 1, 1], "out_channels": 3}
SPELLINGS = [
    ("CONV_2D", case("conv", **IMAGE, **WINDOW, dilation=[2, 1], out_channels=2, bias=[1, 2])),
    ("CONV_2D", case("conv", **IMAGE, **WINDOW, groups=2, out_channels=6)),
    ("CONV_2D", case("conv", [9], filter=3, stride=2, dilation=2)),
    ("DEPTHWISE_CONV_2D", case("conv", **IMAGE, **WINDOW, groups=4, out_channels=8)),
    ("CONV_3D", case("conv", **VOLUME, **WINDOW_3D, pad="same", bias=[1, 2, 3])),
    ("TRANSPOSE_CONV", case("conv_transpose", **IMAGE, **WINDOW, out_channels=2, bias=[1, 2])),
    ("TRANSPOSE_CONV", case("conv_transpose", [4], filter=3, stride=2, output_padding=1)),
    ("CONV_3D_TRANSPOSE", case("conv_transpose", **VOLUME, **WINDOW_3D, bias=[1, 2, 3])),
    ("TRANSPOSE_CONV", case("conv_transpose", **IMAGE, **WINDOW, size=[19, 17])),
    ("TRANSPOSE_CONV", case("conv_transpose", [4], filter=3, stride=2, size=10)),
    ("CONV_3D", case("conv", **VOLUME, **WINDOW_3D)),
    ("CONV_3D_TRANSPOSE", case("conv_transpose", **VOLUME, **WINDOW_3D)),
    ("MAX_POOL_2D", case("max_pool", **IMAGE, **WINDOW)),
    ("AVERAGE_POOL_2D", case("avg_pool", **IMAGE, **WINDOW)),
    ("L2_POOL_2D", case("lp_pool", **IMAGE, filter=1, stride=[3, 2])),
    ("REDUCE_MAX", case("adaptive_max_pool", **VOLUME, size=1)),
    ("MEAN", case("adaptive_avg_pool", **IMAGE, size=1)),
    ("RESIZE_BILINEAR", case("resize", **IMAGE, size=[5, 12], method="linear")),
    ("RESIZE_BILINEAR", case("resize", [5], size=8, method="linear", coordinates="align_corners")),
    ("RESIZE_NEAREST_NEIGHBOR", case("resize", **IMAGE, scale=[2, 3], method="nearest")),
    ("PAD", case("pad", **VOLUME, pad=[[1, 0], [0, 2], [3, 1]])),
    ("PADV2", case("pad", **IMAGE, pad=[[1, 0], [0, 2]], value=-2.5)),
    ("MIRROR_PAD", case("pad", **IMAGE, pad=[[1, 0], [3, 2]], mode="reflect")),
    ("MIRROR_PAD", case("pad", [3], pad=3, mode="symmetric")),
]


@pytest.fixture(autouse=True)
def installed():
    needs("litert")


def test_each_builtin_op_is_reached_and_right():
    backend, cases = backend_from("litert"), [made for _, made in SPELLINGS]
    for op, made in SPELLINGS:
        assert f'run("{op}"' in backend.spell(made, made.tensors()).code
    assert [result.verdict for result in results_on("litert", cases)] == ["ok"] * len(cases)


def test_what_its_ops_cannot_say_is_not_sent_as_something_else():
    same = {"filter": 3, "stride": 2, "pad": "same"}
    cases = [
        case("conv", [5], pad_mode="reflect", **same),
        case("conv_transpose", [3], size=9, **same),
        case("conv_transpose", [3], size=6, output_padding=1, **same),
        case("resize", [4], size=8, method="lanczos3"),
        case("resize", [4], scale=1.6, method="linear", coordinates="half_pixel_symmetric"),
        case("resize", [4], scale=1.7, method="linear", round_size=True),
        case("resize", [4, 5], size=[3, 3], method="linear", keep_aspect="not_larger"),
    ]
    assert {result.verdict for result in results_on("litert", cases)} == {"unsupported"}


def test_everyday_layers_raise_no_alarm(shipped):
    verdicts = [shipped("litert")[name].verdict for name in EVERYDAY]
    assert set(verdicts) == {"ok", "unsupported"}


def test_same_padding_is_right(shipped):
    names = ["same-3d-conv", "same-2d-max-pool", "same-stride-4-conv", "same-dilated-conv", "same-conv-transpose"]  # fmt: skip
    assert {shipped("litert")[name].verdict for name in names} == {"ok"}


def test_the_l2_pool_is_a_root_mean_square():
    (result,) = results_on("litert", [case("lp_pool", [4], input=[1, 1, 3, 5], filter=4, stride=1)])
    assert result.output.values.tolist() == [3]
    assert (result.cause, result.kind) == ("lp-of-mean", "convention")


def test_a_window_far_too_large_still_gives_a_cell():
    (result,) = results_on("litert", [case("max_pool", [2], input=[1, 2], filter=3, stride=1)])
    assert (result.output.values.tolist(), result.cause) == ([2], "size-at-least-one")


def test_scripts_need_no_tensorflow_and_fail_where_litert_does():
    cases = [case("lp_pool", [4], filter=2, stride=2), SPELLINGS[5][1]]
    with Session(backend_from("litert")) as session:
        for made in cases:
            text = script_agrees_with_verdict(session, made).text
            assert "tensorflow" not in text
            assert "padcheck" not in text
