"""Seeded random nodes, built by onnx.helper and run for real, against padcheck's reading.

They leave out what ONNX Runtime gets wrong for no named cause, which test_calls_live.py holds.
"""

import random

import pytest
from pasting import Sample, causes_among, is_read

from padcheck.backends.calls.signature import signature_of
from padcheck.backends.onnx.calls import READER
from padcheck.backends.onnx.calls.integers import INTEGER_OPS

pytestmark = pytest.mark.heavy

OPSETS = (7, 9, 10, 11, 12, 13, 17, 18, 19, 21, 22)
OUR_OWN = {"opset", "dynamic_axes", "w_type", "w_axis", "y_scale", "y_zero_point", "integers"}
FLOAT_INPUTS = ("roi", "scales", "constant_value")
RUN = """
from onnx import defs, helper, numpy_helper
schema = defs.get_schema(op, opset)
constants = {name: np.array(value, np.float32 if name in %r else np.int64)
             for name, value in given.items() if name not in schema.attributes}
if op == "Resize" and opset in (11, 12):
    constants = {"roi": np.float32([]), "scales": np.float32([]), **constants}
attributes = {name: value for name, value in given.items() if name in schema.attributes}
nodes, first = [], ["x"]
if op.startswith("Conv"):
    constants["W"] = w
    if has_bias:
        constants["B"] = b
if op == "MaxUnpool":
    nodes, first = [helper.make_node("MaxPool", ["x"], ["p", "i"], **attributes)], ["p", "i"]
names = first + [i.name if i.name in constants else "" for i in schema.inputs[len(first):]]
while not names[-1]:
    names.pop()
nodes.append(helper.make_node(op, names, ["y"], **attributes))
graph = helper.make_graph(
    nodes, "g", [helper.make_tensor_value_info("x", 1, x.shape)],
    [helper.make_tensor_value_info("y", 1, [None] * x.ndim)],
    [numpy_helper.from_array(value, name) for name, value in constants.items()])
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)
model, inputs = model.SerializeToString(), {"x": x}
""" % (FLOAT_INPUTS,)  # noqa: UP031


def some(rng, **options):
    """Each option is left out half of the time, and always where it is None."""
    return {k: v for k, v in options.items() if v is not None and rng.random() < 0.5}


def ints(rng, count, low, high):
    return [rng.randint(low, high) for _ in range(count)]


def since(first, opset, value):
    return value if opset >= first else None


def window(rng, op, opset):
    rank = rng.choice([1, 2, 2, 3])
    shape = [rng.randint(1, 2), 2, *ints(rng, rank, 5, 8)]
    kernel = ints(rng, rank, 2, 3)
    given = {"kernel_shape": kernel} | some(rng, strides=ints(rng, rank, 1, 3))
    if op != "MaxUnpool" and rng.random() < 0.4:
        given["auto_pad"] = rng.choice(["SAME_UPPER", "SAME_LOWER", "VALID", "NOTSET"])
    else:
        given |= some(rng, pads=ints(rng, 2 * rank, 0, 1))
    dilated_from = {"MaxPool": 10, "AveragePool": 19, "LpPool": 18, "MaxUnpool": 99}.get(op, 1)
    return shape, given | some(rng, dilations=since(dilated_from, opset, ints(rng, rank, 1, 2)))


def conv(rng, op, opset):
    shape, given = window(rng, op, opset)
    keys = {"out_channels": rng.choice([2, 4])} | some(rng, weights="ramp")
    keys |= some(rng, bias=ints(rng, keys["out_channels"], -3, 3))
    given |= some(rng, group=2)
    if op == "ConvTranspose":
        strides = given.get("strides", [1] * (len(shape) - 2))
        given |= some(rng, output_padding=[rng.randrange(step) for step in strides])
        near = [n * step - rng.randint(0, 1) for n, step in zip(shape[2:], strides, strict=True)]
        given |= some(rng, output_shape=near)
    if rng.random() < 0.3:
        keys["filter"] = given.pop("kernel_shape")
    return shape, given, keys


def pool(rng, op, opset):
    shape, given = window(rng, op, opset)
    if op == "MaxUnpool":
        return shape, given | some(rng, output_shape=shape), {}
    given |= some(rng, ceil_mode=since(18 if op == "LpPool" else 10, opset, 1))
    more = {
        "MaxPool": {"storage_order": since(8, opset, 1)},
        "AveragePool": {"count_include_pad": 1},
        "LpPool": {"p": rng.randint(1, 3)},
    }
    return shape, given | some(rng, **more[op]), {}


def global_pool(rng, op, opset):
    return ints(rng, rng.randint(3, 5), 1, 4), some(rng, p=3 if op == "GlobalLpPool" else None), {}


def any_axes(rng, may_name_them):
    """A shape, the axes to act on, those that lists are for, and the attribute that names them."""
    layout = rng.choice(["NCHW", "NCHW", "NHWC", "NCW", "NCDHW", "HW", "HWC"])
    shape = [rng.randint(1, 2) if name in "NC" else rng.randint(4, 7) for name in layout]
    spatial = [axis for axis, name in enumerate(layout) if name not in "NC"]
    if not (may_name_them and rng.random() < 0.5):
        return shape, spatial, range(len(shape)), {}
    listed = rng.sample(spatial, len(spatial))
    return shape, spatial, listed, {"axes": [a - rng.choice([0, len(shape)]) for a in listed]}


def resize(rng, op, opset):
    shape, spatial, listed, given = any_axes(rng, opset >= 18)
    factors = [1.0, 1.5, 2.0, 1.75, *([0.5, 0.6] if op == "Resize" else [])]
    if opset < 11 or rng.random() < 0.5:
        given["scales"] = [rng.choice(factors) if axis in spatial else 1.0 for axis in listed]
    else:
        given["sizes"] = [rng.randint(2, 9) if axis in spatial else shape[axis] for axis in listed]
    given |= some(rng, mode=rng.choice(["nearest", "linear", "cubic"][: 3 if opset >= 11 else 2]))
    if opset < 11:
        return shape, given, {}
    rules = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
    rules += ["half_pixel_symmetric"] * (opset >= 19)
    given |= some(rng, coordinate_transformation_mode=rng.choice(rules))
    if "axes" in given and "sizes" in given:
        given |= some(rng, keep_aspect_ratio_policy=rng.choice(["not_larger", "not_smaller"]))
    if "keep_aspect_ratio_policy" in given:
        given["axes"] = list(listed)
    mode = given.get("mode", "nearest")
    if mode == "nearest":
        given |= some(rng, nearest_mode=rng.choice(["round_prefer_ceil", "floor", "ceil"]))
        if opset < 13 and given.get("nearest_mode") == "floor":
            given["coordinate_transformation_mode"] = "tf_half_pixel_for_nn"
    elif mode == "cubic":
        given |= some(rng, cubic_coeff_a=-0.5, exclude_outside=1, antialias=since(18, opset, 1))
    elif len(spatial) == 2 and "sizes" in given and "keep_aspect_ratio_policy" not in given:
        starts, ends = ([at if a in spatial else whole for a in listed] for at, whole in ((0.25, 0.0), (1.2, 1.0)))  # fmt: skip
        given |= {"coordinate_transformation_mode": "tf_crop_and_resize", "roi": starts + ends}
        given |= some(rng, extrapolation_value=-7.0)
    else:
        given |= some(rng, antialias=since(18, opset, 1))
    return shape, given, {}


def pad(rng, op, opset):
    shape, spatial, listed, given = any_axes(rng, opset >= 18)
    given["pads"] = [rng.randint(-1, 2) if a in spatial else 0 for a in [*listed, *listed]]
    modes = ["constant", "reflect", "edge", *["wrap"] * (opset >= 19)]
    fill = {"value" if opset < 11 else "constant_value": 2.5}
    return shape, given | some(rng, mode=rng.choice(modes), **fill), {}


def center_crop_pad(rng, op, opset):
    shape, spatial, listed, given = any_axes(rng, True)
    sizes = [rng.randint(1, 9) if axis in spatial else shape[axis] for axis in listed]
    return shape, given | {"shape": sizes}, {}


def slice_(rng, op, opset):
    shape, spatial, listed, given = any_axes(rng, opset >= 11)
    given["starts"] = [rng.choice([0, 1, -3, -99]) if axis in spatial else 0 for axis in listed]
    given["ends"] = [rng.choice([-1, 99, 2**63 - 1]) if axis in spatial else 9 for axis in listed]
    if "axes" in given:
        given |= some(rng, steps=[1] * len(listed))
    return shape, given, {}


MAKERS = {
    **dict.fromkeys(["Conv", "ConvTranspose"], conv),
    **dict.fromkeys(["MaxPool", "AveragePool", "LpPool", "MaxUnpool"], pool),
    **dict.fromkeys(["GlobalMaxPool", "GlobalAveragePool", "GlobalLpPool"], global_pool),
    **dict.fromkeys(["Resize", "Upsample"], resize),
    "Pad": pad,
    "CenterCropPad": center_crop_pad,
    "Slice": slice_,
}
FIRST = {"MaxUnpool": 9, "Resize": 10, "CenterCropPad": 18}


def sample(rng, op, runner):
    opset = rng.choice([7, 9] if op == "Upsample" else [n for n in OPSETS if n >= FIRST.get(op, 7)])
    opset = min(opset, 21) if op == "GlobalLpPool" else opset
    shape, given, keys = MAKERS[op](rng, op, opset)
    written = [f"{name}={value!r}" for name, value in given.items()]
    if opset != (9 if op == "Upsample" else 22) or rng.random() < 0.5:
        written.append(f"opset={opset}")
    call = f"onnx.{op}({', '.join(['x'] * rng.randint(0, 1) + written)})"
    head = f"op, opset, given, has_bias = {op!r}, {opset}, {given!r}, {'bias' in keys}"
    return Sample(call, shape, keys, f"{head}\n{RUN}\n{runner}\ny = outputs[0]")


def samples(op, runner, count):
    rng = random.Random(op)
    drawn = (sample(rng, op, runner) for _ in range(count))
    return [each for each in drawn if is_read(each, refused_for="a partial one on another")]


CAUSES = {
    "Conv": {"same-dilated-refused"},
    "ConvTranspose": {"same-wrong-side", "transposed-same-short"},
    "MaxPool": {"padding-window-dropped", "same-ignores-dilation"},
    "AveragePool": {"padding-window-dropped", "same-ignores-dilation"},
    "LpPool": {"padding-window-dropped"},
    "MaxUnpool": {"unpool-size-guessed"},
    "Resize": {"box-ignored-at-same-size", "cubic-refused"},
}


@pytest.mark.parametrize("op", MAKERS)
def test_random_nodes_equal_their_reference_or_differ_by_a_named_cause(session_of, op):
    session = session_of("onnxruntime")
    found = causes_among(session, samples(op, session.backend.runner, 40))
    assert set(found) - {None} == CAUSES.get(op, set())
    assert found[None] >= 20


def test_every_function_is_sampled():
    """The audit's tests hold the integer ops to real runs."""
    known = {name for name, function in READER.functions.items() if function.op}
    assert {f"onnx.{op}" for op in (*MAKERS, *INTEGER_OPS)} == known


@pytest.mark.parametrize("op", MAKERS)
def test_the_parameters_are_those_of_the_operator_at_some_opset(op):
    from onnx import defs

    last = 9 if op == "Upsample" else defs.onnx_opset_version()
    schemas = [defs.get_schema(op, opset) for opset in range(FIRST.get(op, 7), last + 1)]
    inputs = [each.name for each in schemas[-1].inputs]
    signature = signature_of(READER.functions[f"onnx.{op}"].parameters)
    assert list(signature.positional) == inputs
    assert set(signature.names) - OUR_OWN == {*inputs, *(a for s in schemas for a in s.attributes)}
