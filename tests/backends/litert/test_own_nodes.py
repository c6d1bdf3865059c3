"""A file's layer runs on LiteRT as the file has it, and is saved as a call that does the same."""

import numpy as np
import pytest
from helpers import needs
from tflite_files import Tflite, ints, numbers

from padcheck.backends.litert.adapter import LiteRt
from padcheck.backends.model_files import load_model
from padcheck.core.outcome import Outcome
from padcheck.core.verdict import judge, why_valueless
from padcheck.drivers.audit.audit import read_audit
from padcheck.formats.cases.load import case_from_keys
from padcheck.formats.cases.write import case_keys

pytestmark = pytest.mark.heavy

IMAGE = (1, 9, 8, 4)
STRIDES = {"strideH": 2, "strideW": 1}
PADS = ints([0, 0], [1, 2], [0, 1], [0, 0])
INT8, UINT8 = ("int8", (0.02, -7)), ("uint8", (0.02, 110))
RELU6 = {"fusedActivationFunction": 3}


def weights(m, shape, axis=0, dtype="int8"):
    scales = np.linspace(0.01, 0.02, shape[axis]) if dtype == "int8" else 0.01
    return m.constant(
        numbers(*shape, dtype=dtype), (scales, 0 if dtype == "int8" else 140, axis)
    ), scales


def integer_conv(m, x, op="CONV_2D", **options):
    dtype = m.tensors[x].held[0]
    shape, axis = ((1, 3, 2, 8), 3) if "DEPTHWISE" in op else ((8, 3, 2, 4), 0)
    w, scales = weights(m, shape, axis, dtype)
    bias = m.constant(np.zeros(8, np.int32), (scales * 0.02, 0))
    operands = [ints(1, 18, 8, 8), w, x] if "TRANSPOSE" in op else [x, w]
    held = (dtype, (0.2, -128 if dtype == "int8" else 3))
    return m.op(op, *operands, bias, held=held, **STRIDES | options)


def float_conv(m, w):
    return m.op("CONV_2D", m.x, w, np.zeros(8, np.float32), **STRIDES)


def unpacked(m, w):
    return m.op("DEQUANTIZE", w, held=("float32", None))


def computed(m, cells):
    return m.op("ADD", cells, 0 * cells, held=("int32", None))


def in_blocks(m):
    x = m.op("SPACE_TO_BATCH_ND", m.x, ints(2, 3), ints([2, 3], [1, 3]))
    x = integer_conv(m, x, padding=1, strideH=1, **RELU6)
    m.op("BATCH_TO_SPACE_ND", x, ints(2, 3), ints([0, 1], [0, 1]))


def pool(m, op, **options):
    return m.op(op, m.x, filterHeight=3, filterWidth=2, **STRIDES | options)


FLOAT, HALF = ("float32", None), ("float16", None)
NODES = {
    "relu6": (FLOAT, lambda m: m.conv(m.x, numbers(8, 3, 2, 2), **RELU6), "RELU6 groups=2"),
    "pool-relu": (FLOAT, lambda m: pool(m, "AVERAGE_POOL_2D", fusedActivationFunction=1), "RELU"),
    "after-pad": (FLOAT, lambda m: m.conv(m.op("PAD", m.x, PADS), numbers(8, 3, 2, 4), **RELU6), "litert.PAD RELU6"),
    "half-weights": (FLOAT, lambda m: float_conv(m, unpacked(m, numbers(8, 3, 2, 4, dtype="f2"))), "float16 dequantize"),
    "int8-weights": (FLOAT, lambda m: float_conv(m, unpacked(m, weights(m, (8, 3, 2, 4))[0])), "int8 dequantize"),
    "hybrid": (FLOAT, lambda m: float_conv(m, weights(m, (8, 3, 2, 4))[0]), "int8 per_channel"),
    "computed-size": (FLOAT, lambda m: m.op("RESIZE_BILINEAR", m.x, computed(m, ints(5, 11))), "computed"),
    "half": (HALF, lambda m: m.op("PADV2", m.x, PADS, np.float16([1.5])), "float16 value=1.5"),
    "int8": (INT8, lambda m: integer_conv(m, m.x, **RELU6), "per_channel output_scale=0.2 -128 RELU6"),
    "depthwise": (INT8, lambda m: integer_conv(m, m.x, "DEPTHWISE_CONV_2D", depthMultiplier=2), "per_channel"),
    "transposed": (INT8, lambda m: integer_conv(m, m.x, "TRANSPOSE_CONV"), "per_channel"),
    "int8-after-pad": (INT8, lambda m: integer_conv(m, m.op("PAD", m.x, PADS), padding=1), "paddings"),
    "int8-dilated": (INT8, in_blocks, "block_shape"),
    "int8-pool": (INT8, lambda m: pool(m, "MAX_POOL_2D", fusedActivationFunction=2), "RELU_N1_TO_1"),
    "int8-fill": (INT8, lambda m: m.op("PADV2", m.x, PADS, m.constant(np.int8([43]), INT8[1])), "value=1.0"),
    "uint8": (UINT8, lambda m: integer_conv(m, m.x), "weights_zero_point=140"),
}  # fmt: skip


@pytest.fixture(scope="module")
def prelude():
    needs("litert")
    scope = {"np": np}
    exec(LiteRt.imports, scope)
    return scope


def saved_case(tmp_path, name):
    held, build, _ = NODES[name]
    build(model := Tflite(IMAGE, *held))
    plan = read_audit(model.save(tmp_path / "model.tflite")).plan
    assert not plan.unread
    return case_keys(plan.case(plan.merged[-1]))


def verdict(prelude, case, change=lambda code: code):
    data, backend = case.tensors(), LiteRt("litert")
    call = backend.spell_case(case, data)
    exec(change(call.code), scope := prelude | call.arrays)
    outcome = Outcome.of(call.result(np.float32(scope["y"])))
    outcome = outcome.held_in(call.held_in) if call.held_in else outcome
    found = judge(case.answer(data), outcome)
    return why_valueless(case.answer(data), outcome) or found if found == "ok" else found


@pytest.mark.parametrize("name", NODES)
def test_a_saved_layer_has_all_of_its_node_and_litert_gets_it_right(tmp_path, prelude, name):
    keys = saved_case(tmp_path, name)
    assert [word for word in NODES[name][2].split() if word not in str(keys)] == []
    assert verdict(prelude, case_from_keys(keys)) == "ok"


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("relu6", "Type.RELU6", "Type.RELU"),
        ("relu6", "Type.RELU6", "Type.NONE"),
        ("int8", "Type.RELU6", "Type.NONE"),
        ("int8-pool", "Type.RELU_N1_TO_1", "Type.RELU6"),
        ("int8", "% 2", "% 1"),
        ("hybrid", "% 2", "% 1"),
        ("int8-dilated", "[[0, 1], [0, 1]]", "[[1, 0], [0, 1]]"),
    ],
)
def test_a_kernel_that_mistook_part_of_the_node_would_be_caught(
    tmp_path, prelude, name, right, wrong
):
    case = case_from_keys(saved_case(tmp_path, name))
    assert verdict(prelude, case, lambda code: code.replace(right, wrong)) == "value"


@pytest.mark.parametrize("name", NODES)
def test_xnnpack_takes_as_much_of_the_call_as_of_the_file(tmp_path, prelude, name):
    def left_to_litert(interpreter):
        ops = interpreter._get_ops_details()
        made = {index for op in ops if op["op_name"] == "DELEGATE" for index in op["outputs"]}
        last = [op for op in ops if op["op_name"] not in ("DELEGATE", "BATCH_TO_SPACE_ND")][-1]
        return last["outputs"][0] not in made

    case, made, plain = case_from_keys(saved_case(tmp_path, name)), [], prelude["Interpreter"]

    def recorded(**given):
        interpreter = plain(**given)
        if given["experimental_op_resolver_type"].name == "AUTO":
            made.append(interpreter)
        return interpreter

    prelude["Interpreter"] = recorded
    try:
        verdict(prelude, case)
    finally:
        prelude["Interpreter"] = plain
    (of_the_file := plain(str(tmp_path / "model.tflite"))).allocate_tensors()
    assert left_to_litert(made[0]) == left_to_litert(of_the_file)


def test_what_a_case_cant_carry_is_said(tmp_path):
    model = Tflite(IMAGE, "int16", (0.01, 0))
    pool(model, "MAX_POOL_2D", name="first")
    pool(model, "AVERAGE_POOL_2D")
    layers = load_model(model.save(tmp_path / "model.tflite")).layers({"image": IMAGE})
    assert layers.notes == [
        "first and 1 other layer are run in float32, where the file has int16, so LiteRT's kernel "
        "for that isn't checked."
    ]
