"""Runs a .tflite file with its window layers' inputs and outputs exposed, and judges each."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from whole_models import plain_loops

OP_NAMES = {number: name for name, number in vars(schema.BuiltinOperator).items()}
ACTIVATION_RANGES = {0: (-np.inf, np.inf), 1: (0, np.inf), 2: (-1, 1), 3: (0, 6)}


def first(x):
    return np.moveaxis(x, -1, 1)


def geometry(options, axes="HW"):
    return {
        "strides": [getattr(options, f"stride{axis}") for axis in axes],
        "dilations": [getattr(options, f"dilation{axis}Factor", 1) for axis in axes],
        "auto_pad": "SAME_UPPER" if options.padding == schema.Padding.SAME else "VALID",
    }


def conv_2d(options, x, w, bias=None):
    group = x.shape[-1] // w.shape[-1]
    return plain_loops.conv(first(x), first(w), bias, group=group, **geometry(options))


def depthwise_conv_2d(options, x, w, bias=None):
    return conv_2d(options, x, w.swapaxes(0, -1), bias)


def conv_3d(options, x, w, bias=None):
    return plain_loops.conv(first(x), w.transpose(4, 3, 0, 1, 2), bias, **geometry(options, "DHW"))


def transpose_conv(options, shape, w, x, bias=None):
    strides, sizes = geometry(options)["strides"], shape[1:3].astype(int)
    ends = plain_loops.padding(sizes, w.shape[1:3], strides, geometry(options)["auto_pad"], ())
    pads = np.transpose(ends).ravel().tolist()
    return plain_loops.conv_transpose(first(x), w.transpose(3, 0, 1, 2), bias, strides=strides, pads=pads)  # fmt: skip


def pool(compute):
    def pooled(options, x):
        filter = [options.filterHeight, options.filterWidth]
        return compute(first(x), kernel_shape=filter, opset=22, **geometry(options))

    return pooled


def resize(mode):
    def resized(options, x, size):
        rule = "half_pixel" if options.halfPixelCenters else "align_corners" if options.alignCorners else "asymmetric"  # fmt: skip
        nearest = "floor" if rule == "asymmetric" else "round_prefer_ceil"
        return plain_loops.resize(first(x), sizes=[0, 0, *size], mode=mode, coordinate_transformation_mode=rule, nearest_mode=nearest)  # fmt: skip

    return resized


def pad(_, x, ends, value=None):
    return first(plain_loops.pad(x, ends.T, value))


def mirror_pad(options, x, ends):
    return first(plain_loops.pad(x, ends.T, mode=("reflect", "symmetric")[options.mode]))


OPS = {
    "CONV_2D": conv_2d,
    "DEPTHWISE_CONV_2D": depthwise_conv_2d,
    "CONV_3D": conv_3d,
    "TRANSPOSE_CONV": transpose_conv,
    "MAX_POOL_2D": pool(plain_loops.max_pool),
    "AVERAGE_POOL_2D": pool(plain_loops.average_pool),
    "RESIZE_BILINEAR": resize("linear"),
    "RESIZE_NEAREST_NEIGHBOR": resize("nearest"),
    "PAD": pad,
    "PADV2": pad,
    "MIRROR_PAD": mirror_pad,
}


def right_layers(path, x):
    """Whether LiteRT gives each window op the right output for the input that it got.

    An op goes by its output tensor's whole name. Tensors are exposed as outputs of the graph, since
    the interpreter's own switch for keeping them turns XNNPACK off.
    """
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    graph = model.subgraphs[0]
    kinds = [OP_NAMES[max(each.builtinCode, each.deprecatedBuiltinCode)] for each in model.operatorCodes]  # fmt: skip
    ops = [each for each in graph.operators if kinds[each.opcodeIndex] in OPS]
    computed = {int(index) for each in graph.operators for index in each.outputs}
    read = {int(index) for each in ops for index in (*each.inputs, *each.outputs)}
    graph.outputs = sorted({*graph.outputs, *(read & computed)})
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    interpreter = Interpreter(model_content=bytes(builder.Output()))
    interpreter.allocate_tensors()
    interpreter.set_tensor(graph.inputs[0], x)
    interpreter.invoke()

    def real(index):
        values = x if index == graph.inputs[0] else interpreter.get_tensor(index)
        numbers = graph.tensors[index].quantization
        if numbers is None or numbers.scale is None:
            return values.astype("float64")
        along = [-1 if axis == numbers.quantizedDimension else 1 for axis in range(values.ndim)]
        return (values - np.reshape(numbers.zeroPoint, along)) * np.reshape(numbers.scale, along)

    def is_right(op):
        options, (output,) = op.builtinOptions, op.outputs
        right = OPS[kinds[op.opcodeIndex]](options, *(real(each) for each in op.inputs if each >= 0))  # fmt: skip
        right = right.clip(*ACTIVATION_RANGES[getattr(options, "fusedActivationFunction", 0)])
        dtype, numbers = interpreter.get_tensor(output).dtype, graph.tensors[output].quantization
        steps = plain_loops.quantisation_of(dtype, numbers.scale[0], numbers.zeroPoint[0]) if dtype.kind == "i" else None  # fmt: skip
        return plain_loops.agrees(first(real(output)), right, steps)

    return {graph.tensors[op.outputs[0]].name.decode(): is_right(op) for op in ops}
