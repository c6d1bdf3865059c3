"""Runs an ONNX file with its window layers' inputs and outputs exposed, and judges each."""

import numpy as np
import onnx
from onnx import numpy_helper
from whole_models import plain_loops
from whole_models.running import on_onnxruntime

OPS = {
    "Conv": plain_loops.conv,
    "ConvTranspose": plain_loops.conv_transpose,
    "MaxPool": plain_loops.max_pool,
    "AveragePool": plain_loops.average_pool,
    "GlobalAveragePool": plain_loops.global_average_pool,
    "Pad": plain_loops.pad,
    "Resize": plain_loops.resize,
}


def right_layers(path, x):
    """Whether onnxruntime gives each window node the right output for the input that it got."""
    model = onnx.load(path)
    graph = model.graph
    opset = next(each.version for each in model.opset_import if not each.domain)
    nodes = [each for each in graph.node if each.op_type.removeprefix("QLinear") in OPS]
    ends = {node.name: operands(node, graph) for node in nodes}
    values = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    values[graph.input[0].name] = x
    read = {name for inputs, output in ends.values() for each in (*inputs, output) for name in each}
    exposed = sorted(read - {"", *values, *(each.name for each in graph.output)})
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in exposed)
    given = on_onnxruntime(model.SerializeToString(), x)
    values.update(zip((each.name for each in graph.output), given, strict=True))
    return {node.name: is_right(node, *ends[node.name], values, opset) for node in nodes}


def operands(node, graph):
    """Each input, and the output, as a name, or as the names of its integers, scale and zero point.

    The floats between a node and its quantisers aren't asked for, since that would stop the runtime
    from fusing the three into its quantised kernel.
    """
    names = list(node.input)
    if node.op_type == "QLinearConv":
        bias = [(name, names[1], "", names[4]) for name in names[8:]]
        return [names[:3], names[3:6], *bias], [node.output[0], *names[6:8]]
    if node.op_type.startswith("QLinear"):
        return [names[:3]], [node.output[0], *names[3:]]
    from_integers = {each.output[0]: list(each.input) for each in graph.node if each.op_type == "DequantizeLinear"}  # fmt: skip
    to_integers = {each.input[0]: [each.output[0], *each.input[1:]] for each in graph.node if each.op_type == "QuantizeLinear"}  # fmt: skip
    inputs = [from_integers.get(name, [name]) for name in names]
    return inputs, to_integers.get(node.output[0], [node.output[0]])


def real(values, name, scale="", zero_point="", second_scale=""):
    if not name or not values[name].size:
        return None
    centred = values[name].astype("float64") - values.get(zero_point, 0)
    return centred * values.get(scale, 1) * values.get(second_scale, 1)


def is_right(node, inputs, output, values, opset):
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    attributes = {name: each.decode() if isinstance(each, bytes) else each for name, each in attributes.items()}  # fmt: skip
    if node.op_type == "Resize" and opset == 10:
        # It has no box, and no choice of rules.
        inputs = [inputs[0], [""], inputs[1]]
        attributes |= {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    compute = OPS[node.op_type.removeprefix("QLinear")]
    right = compute(*(real(values, *each) for each in inputs), opset=opset, **attributes)
    name, *numbers = output
    steps = plain_loops.quantisation_of(values[name].dtype, *(np.float64(values[each]) for each in numbers))  # fmt: skip
    return plain_loops.agrees(real(values, *output), right, steps)
