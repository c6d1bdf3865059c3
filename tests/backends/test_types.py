"""Each runtime's own kernels for float16, bfloat16, int8 and uint8."""

import pytest
from helpers import case, needs, script_agrees_with_verdict, values

from padcheck import api
from padcheck.backends.call import Unsupported
from padcheck.backends.onnx.serialising import model_of
from padcheck.backends.registry import backend_from, backend_names, route_names, select
from padcheck.drivers.port.search import find_port
from padcheck.engine.judge import live_result

UINT8 = {"dtype": "uint8", "quant": {"scale": 0.3, "zero_point": 100}}
INT8 = {"dtype": "int8", "quant": {"scale": 0.3, "zero_point": -28}}
PLAIN, HALF, BRAIN = {"dtype": "uint8"}, {"dtype": "float16"}, {"dtype": "bfloat16"}
IMAGE = {"shape": [1, 4, 6, 7], "layout": "NCHW"}
OPS = [
    {"op": "conv", "filter": 3, "stride": 1, "bias": [1, -2, 3.3, 4]},
    {"op": "conv_transpose", "filter": 2, "stride": 2},
    {"op": "max_pool", "filter": 2, "stride": 2},
    {"op": "avg_pool", "filter": 3, "stride": 3, "ceil": True},
    {"op": "adaptive_avg_pool", "size": 1},
    {"op": "resize", "size": [9, 10], "method": "linear"},
    {"op": "resize", "size": [12, 14], "method": "nearest"},
    {"op": "pad", "pad": 1, "value": 4.4},
]
TYPES = {
    "torch": [UINT8, INT8, PLAIN, HALF, BRAIN],
    "torch-qnnpack": [UINT8, INT8, PLAIN],
    "tensorflow": [HALF, BRAIN],
    "jax": [BRAIN],
    "onnxruntime": [UINT8, INT8, HALF],
    "openvino": [UINT8],
    "litert": [UINT8, INT8],
    "opencv": [UINT8, PLAIN],
    "pillow": [UINT8, PLAIN],
}
SIXES = case(
    "avg_pool", [4], input=[6] * 4, filter=3, stride=2, ceil=True, count_pad=True,
    dtype="uint8", quant={"zero_point": 100},
)  # fmt: skip
EIGHTS = case("avg_pool", [2, 2], input=[8] * 4, filter=2, stride=2, pad=1, dtype="uint8")


@pytest.mark.parametrize("backend", TYPES)
def test_everyday_ops_are_right_in_each_type(session_of, backend):
    last = {"shape": [1, 6, 7, 4], "layout": "NHWC"}
    for keys in TYPES[backend]:
        cases = [api.case(**op, **last, **keys) for op in OPS]
        verdicts = [live_result(each, session_of(backend)).verdict for each in cases]
        assert set(verdicts) <= {"ok", "unsupported"}, (keys, verdicts)
        assert verdicts.count("ok") >= 3, (keys, verdicts)


@pytest.mark.parametrize(
    ("backend", "made", "right", "got", "cause"),
    [
        ("onnxruntime", SIXES, [6, 6], [6, 4], "divisor-counts-overhang"),
        ("torch-qnnpack", EIGHTS, [8] * 4, [2] * 4, "divisor-counts-padding"),
    ],
)
def test_the_known_faults_of_quantised_means(session_of, backend, made, right, got, cause):
    assert api.reference(made).ravel().tolist() == right
    result = live_result(made, session_of(backend))
    assert (values(result), result.cause) == (got, cause)
    assert values(live_result(made, session_of("torch"))) == right


@pytest.mark.parametrize(
    ("backend", "keys", "cause"),
    [
        ("openvino", {"op": "avg_pool", "shape": [4], "filter": 3, "stride": 1, "pad": 1, "count_pad": True}, "pads-with-integer-zero"),
        ("openvino", {"op": "conv", "shape": [5, 6], "filter": 1, "stride": 2, "pad": 1}, "stride-before-padding"),
        ("torch-qnnpack", {"op": "max_pool", "shape": [6], "filter": 2, "stride": 1, "dilation": 2, "pad": 1}, "max-pads-with-edge"),
        ("torch-qnnpack", {"op": "max_pool", "shape": [3], "filter": 1, "stride": 2}, "window-of-one-refused"),
        ("torch", {"op": "adaptive_avg_pool", "shape": [1, 2, 1], "layout": "NCW", "size": 2}, "written-channels-last"),
        ("litert", {"op": "resize", "shape": [200], "size": 599, "method": "nearest", "coordinates": "asymmetric", "nearest": "floor"}, "fixed-point-step"),
    ],
)  # fmt: skip
def test_faults_that_only_the_integer_kernels_have(session_of, backend, keys, cause):
    assert live_result(api.case(**keys, **UINT8), session_of(backend)).cause == cause


@pytest.mark.parametrize(
    ("backend", "made"),
    [
        ("onnxruntime", SIXES),
        ("onnxruntime", api.case(**OPS[0], **IMAGE, **HALF)),
        ("litert", api.case(**OPS[0], **IMAGE, **INT8)),
        ("opencv", api.case(op="resize", size=11, method="cubic", **IMAGE, **PLAIN)),
        ("torch-qnnpack", EIGHTS),
    ],
)
def test_a_script_fails_only_if_the_backend_does(session_of, backend, made):
    script_agrees_with_verdict(session_of(backend), made)


@pytest.mark.heavy
@pytest.mark.parametrize("op", OPS)
def test_onnxruntime_reaches_an_integer_kernel_unless_a_remark_says_not(tmp_path, op):
    needs("onnxruntime")
    import onnx
    import onnxruntime

    made = api.case(**op, **IMAGE, **UINT8)
    call = backend_from("onnxruntime").spell_case(made, made.tensors())
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    onnxruntime.InferenceSession(model_of([call], 22).serialised, options)
    nodes = [node.op_type for node in onnx.load(tmp_path / "optimised.onnx").graph.node]
    assert (nodes.count("DequantizeLinear") > 1) == ("float32" in call.remark), nodes


@pytest.mark.parametrize("name", [*backend_names(), *route_names()])
def test_a_backend_that_was_not_taught_a_type_refuses_it(name):
    taught = {keys["dtype"] for keys in TYPES.get(name, ())}
    taught |= {"jax": {"float16"}, "openvino": {"int8"}}.get(name, set())
    for dtype in {"float16", "bfloat16", "int8", "uint8"} - taught:
        made = case("pad", [2, 2], pad=1, dtype=dtype)
        with pytest.raises(Unsupported, match=r"int8|float16"):
            backend_from(name).typed_call(made, made.tensors())


@pytest.mark.heavy
def test_chains_gradients_and_ports_never_run_in_float32_in_place_of_the_type(session_of):
    chain = api.case(shape=[4], steps=[{"op": "pad", "pad": 1}] * 2, **HALF)
    gradient = case("pad", [4], pad=1, grad="input", **PLAIN)
    for made in (chain, gradient):
        assert live_result(made, session_of("torch")).verdict == "unsupported"
    assert find_port(EIGHTS, session_of("torch"), 0).arrays.startswith("x is uint8 ")


@pytest.mark.heavy
def test_qnnpack_joins_the_default_backends_only_for_integers():
    needs("torch-qnnpack")
    for made, joins in ((EIGHTS, True), (EIGHTS.changed(dtype=None), False)):
        chosen = select([]).with_frameworks_of([made], None)
        assert ("torch-qnnpack" in [each.name for each in chosen.backends]) == joins
        assert "torch-qnnpack" not in chosen.left_out
