"""A case that a user would plainly write is sent, and what isn't sent is of the right sort."""

import pytest
from helpers import case, needs, results_on

from padcheck.backends.call import Unsupported
from padcheck.backends.registry import backend_from

NHWC = {"shape": [2, 4, 5, 3], "layout": "NHWC"}
NCHW = {"shape": [2, 3, 4, 5], "layout": "NCHW"}
VOLUME = {"shape": [1, 2, 3, 4, 5], "layout": "NCDHW"}
CROP = {"pad": [[-1, 0], [-2, -1]], "mode": "edge"}
WINDOW = {"filter": 2, "stride": 2}

CROPS = [case("pad", **NHWC, **CROP), case("pad", [4, 5], **CROP, grad="input")]
GLOBAL_POOLS = [
    case(op, **shape, size=1, grad=grad)
    for op in ("adaptive_max_pool", "adaptive_avg_pool")
    for shape, grad in [({"shape": [5]}, None), (NHWC, None), (NCHW, "input"), (VOLUME, None)]
]
ASPECT = [case("resize", [3, 5], size=4, keep_aspect="not_larger", method="linear")]
SIZED = [
    case("conv_transpose", [3], filter=3, stride=2, size=8),
    case("conv_transpose", [3], filter=2, stride=3, size=8),
    case("conv_transpose", [2, 3, 3], layout="CHW", **WINDOW, pad=1, groups=2, size=[4, 5]),
]
UNPADDED = [case("conv", [4, 4], filter=2, pad_mode=mode) for mode in ("reflect", "symmetric")]
SENT = {
    "tensorflow": CROPS + GLOBAL_POOLS,
    "tfjs-cpu": [*CROPS, case("pad", **NCHW, **CROP), *GLOBAL_POOLS],
    "jax": CROPS + GLOBAL_POOLS + ASPECT + SIZED + UNPADDED,
    "mlx": GLOBAL_POOLS + SIZED + UNPADDED,
    "torch": ASPECT + UNPADDED,
    "litert": UNPADDED,
    "caffe": UNPADDED,
}


@pytest.mark.heavy
@pytest.mark.parametrize("backend", SENT)
def test_a_plain_call_is_sent_and_is_right(backend):
    needs(backend)
    verdicts = [result.verdict for result in results_on(backend, SENT[backend])]
    assert verdicts == ["ok"] * len(SENT[backend])


@pytest.mark.parametrize(("stride", "is_sized"), [(2, False), (4, True)])
def test_a_gradient_in_keras_keeps_the_plain_word_wherever_the_cotangent_fits(stride, is_sized):
    made = case("conv_transpose", [3, 3], filter=3, stride=stride, grad="input")
    call = backend_from("keras-jax").spell(made, made.tensors())
    assert ("output_padding" in call.code, bool(call.remark)) == (is_sized, is_sized)


INEXACT = case("resize", [3], scale=1.5, method="linear")
DILATED_UNPOOL = case("pool_unpool", [5, 5], **WINDOW, dilation=2, pass_size=True)


@pytest.mark.parametrize(
    ("backend", "made", "obstacle", "words"),
    [
        ("tensorflow", case("pad", **NCHW, **CROP), "unchecked", "no slice"),
        ("tfjs-cpu", case("pad", [4], pad=-1), "unchecked", "no slice"),
        ("mlx", CROPS[0], "unchecked", "no slice"),
        ("mlx", case("pad", [4], pad=[[-1, 1]]), "inexpressible", "only adds"),
        ("jax", case("adaptive_avg_pool", [4], size=2), "inexpressible", "to one cell"),
        ("litert", case("max_pool", [7], **WINDOW, dilation=2), "unchecked", "REDUCE_WINDOW"),
        ("litert", case("max_pool", [7], **WINDOW, pad=1), "unchecked", "REDUCE_WINDOW"),
        ("litert", case("avg_pool", **VOLUME, **WINDOW), "unchecked", "REDUCE_WINDOW"),
        ("litert", case("lp_pool", **VOLUME, **WINDOW), "inexpressible", "only images"),
        ("tensorflow", INEXACT, "unchecked", "ScaleAndTranslate"),
        ("tensorflow", INEXACT.changed(method="nearest"), "inexpressible", "whole cells"),
        ("tensorflow-xla", INEXACT, "inexpressible", "whole cells"),
        ("tensorflow", case("conv", **VOLUME, filter=2, groups=2), "unchecked", "tf.conv"),
        ("tensorflow", case("conv", **VOLUME, filter=2, pad=1), "unchecked", "tf.conv"),
        ("torch", DILATED_UNPOOL, "unchecked", "output_size"),
        ("torch", DILATED_UNPOOL.changed(pass_size=False), "inexpressible", "no dilation"),
        ("onnxruntime", DILATED_UNPOOL, "unchecked", "output_shape"),
    ],
)
def test_what_is_not_sent_has_a_reason_of_the_right_sort(backend, made, obstacle, words):
    with pytest.raises(Unsupported, match=words) as raised:
        backend_from(backend).spell(made, made.tensors())
    assert raised.value.obstacle == obstacle
