"""Keras on its three backends."""

import pytest
from helpers import SHIPPED, case, needs, script_agrees_with_verdict

from padcheck.backends.registry import backend_from
from padcheck.core.trial import Prepared
from padcheck.core.verdict import judge
from padcheck.engine.judge import live_result
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy

WEIGHTS_GRADIENT = case("conv", [1, 5, 2], layout="NWC", filter=2, groups=2, grad="weights")
GRADIENTS = [
    WEIGHTS_GRADIENT,
    case("conv_transpose", [1, 3, 2], layout="NWC", filter=1, stride=2, bias=[1, 2], grad="input"),
    case("max_pool", [5], filter=2, stride=2, pad="same", grad="input"),
]
FORWARD = [
    case("max_pool", [5], filter=2, stride=2),
    case("resize", [3, 5], size=[4, 7], method="linear"),
    case("resize", [5, 3], size=[7, 4], method="linear"),
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module", params=["keras-tensorflow", "keras-jax", "keras-torch"])
def keras(request, home):
    needs(request.param)
    with Session(backend_from(request.param)) as session:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HOME", str(home))
            session.start()
        yield session


def result_in(session, made):
    return live_result(made, session)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("same-avg-pool-divisor", [6]),
        ("same-conv-transpose", [1, 10, 102, 20]),
        ("depthwise-stride-and-dilation", [31, 53, 75] * 2),
        ("same-3d-max-pool", [1, 3]),
    ],
)
def test_keras_is_right_on_the_reports(keras, name, values):
    result = result_in(keras, SHIPPED[name])
    assert (result.verdict, result.output.values.ravel().tolist()) == ("ok", values)


def test_each_kind_of_layer_is_reached(keras):
    names = ["vgg-conv", "wavenet-causal", "pyramid-max-pool", "bilinear-upsample", "style-transfer-pad"]  # fmt: skip
    assert [result_in(keras, SHIPPED[name]).verdict for name in names] == ["ok"] * len(names)


def test_gradients_are_right(keras):
    assert [result_in(keras, made).verdict for made in GRADIENTS] == ["ok"] * 3


def test_the_cubic_kernel_depends_on_the_backend(keras):
    result = result_in(keras, SHIPPED["resize-cubic-kernel"])
    assert result.cause == (None if keras.backend.name == "keras-torch" else "cubic-kernel")


def test_numbers_are_not_turned_into_a_padding_layer(keras):
    result = result_in(keras, SHIPPED["resnet-stem"])
    assert (result.verdict, result.message) == ("unsupported", "its layers take padding only as a word")  # fmt: skip


def test_keras_leaves_the_home_folder_alone(keras, home):
    result_in(keras, WEIGHTS_GRADIENT)
    assert list(home.iterdir()) == []


def test_a_script_makes_the_same_call(keras):
    script = script_agrees_with_verdict(keras, WEIGHTS_GRADIENT)
    assert "keras.layers.DepthwiseConv1D" in script.text
    assert len(script.text.splitlines()) < 50


@pytest.mark.parametrize("keras", ["keras-jax"], indirect=True)
@pytest.mark.parametrize("cases", [GRADIENTS, FORWARD], ids=["gradients", "forward"])
def test_calls_on_jax_fuse(keras, cases):
    prepared = [Prepared.of(made) for made in cases]
    _, calls = keras.spell([(each.case, each.data) for each in prepared])
    outcomes = keras.call_fused(list(calls.values()))
    assert {judge(p.answer, outcome) for p, outcome in zip(prepared, outcomes, strict=True)} == {"ok"}  # fmt: skip


def result_of(keras, op, shape, **keys):
    return result_in(keras, case(op, shape, **keys))


@pytest.mark.parametrize(
    ("shape", "keys", "reason"),
    [
        ([4], {"stride": 2, "dilation": 2}, "its layers' docs forbid stride with dilation"),
        ([3, 3], {"stride": [2, 1], "dilation": [1, 2]}, "its layers' docs forbid stride with dilation"),
        ([4], {"dilation": 2}, "Conv1DTranspose's docs forbid dilation"),
        ([3, 3], {"dilation": [1, 2]}, "Conv2DTranspose's docs forbid dilations that differ by axis"),
        ([3, 3], {"dilation": 2, "output_padding": 1}, "its docs keep output_padding below the stride"),
    ],
)  # fmt: skip
def test_a_transposed_convolution_that_the_docs_forbid_is_not_called(keras, shape, keys, reason):
    result = result_of(keras, "conv_transpose", shape, filter=2, **keys)
    assert (result.verdict, result.comparison.obstacle, result.message) == ("unsupported", "forbidden", reason)  # fmt: skip


def code_for(keras, made):
    return keras.backend.spell_case(made, made.tensors()).code


@pytest.mark.parametrize(("layout", "side"), [("NCW", "first"), ("NWC", "last")])
def test_keras_gets_the_layout_of_the_case_with_or_without_onednn(layout, side):
    backend = backend_from("keras-tensorflow")
    backend.facts["onednn"] = False
    made = case("conv_transpose", [1, 2, 2], layout=layout, filter=2)
    assert f'data_format="channels_{side}"' in backend.spell_case(made, made.tensors()).code


def test_a_size_is_an_output_padding(keras):
    for pad, size, sent in [("same", 7, "(0,)"), ("valid", 10, "(1,)")]:
        made = case("conv_transpose", [4], filter=3, stride=2, pad=pad, size=size)
        assert f"output_padding={sent}" in code_for(keras, made)
        assert result_in(keras, made).verdict == "ok"


def test_a_convolution_pads_only_with_zeros(keras):
    result = result_of(keras, "conv", [4], filter=3, pad="same", pad_mode="edge")
    assert (result.verdict, result.message) == ("unsupported", "it pads only with zeros")


@pytest.mark.parametrize(
    ("shape", "keys", "called"),
    [
        ([3], {"method": "nearest", "scale": 2}, "UpSampling1D"),
        ([2, 2], {"method": "nearest", "scale": 3, "coordinates": "asymmetric", "nearest": "floor"}, "UpSampling2D"),
        ([5, 4], {"method": "lanczos5", "size": 3, "exclude_outside": True}, "image.resize"),
        ([5, 4], {"method": "linear", "scale": 0.7, "round_size": True}, "scale_and_translate"),
        ([2, 3, 2], {"method": "linear", "size": 3, "layout": "DHW"}, "scale_and_translate"),
    ],
)  # fmt: skip
def test_each_way_to_resize_is_reached(keras, shape, keys, called):
    made = case("resize", shape, **keys)
    assert called in code_for(keras, made)
    assert result_in(keras, made).verdict == "ok"
