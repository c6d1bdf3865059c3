"""Model files to read, and what a reader finds in them."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
from helpers import needs

from padcheck.backends import model_files as load
from padcheck.backends.model import case_of
from padcheck.drivers.audit.audit import read_audit

LIGHT = Path(find_spec("onnx").origin).parent / "backend/test/data/light"


def layers_of(path, *shapes):
    return load.load_model(path).layers(read_audit(path, shapes).shapes)


def cases_of(path, *shapes):
    layers = layers_of(path, *shapes)
    assert layers.unread == []
    return {node: case_of(keys) for node, keys, *_ in layers.read}


def widths(path, *shapes):
    return [(node, case_of(keys).x_shape[-1]) for node, keys, *_ in layers_of(path, *shapes).read]


OLD_CAFFE = """
input: "data" input_dim: 10 input_dim: 3 input_dim: 33 input_dim: 33
layers { name: "conv" type: CONVOLUTION bottom: "data" top: "conv"
         convolution_param { num_output: 4 kernel_h: 3 kernel_w: 5 stride: 2 pad_w: 2 } }
layers { name: "relu" type: RELU bottom: "conv" top: "conv" }  # In place.
layers { name: "both" type: CONCAT bottom: "conv" bottom: "conv" top: "both" }
layers { name: "pool" type: POOLING bottom: "both" top: "pool"
         pooling_param { pool: AVE kernel_size: 3 stride: 2 pad: 1 } }
layers { name: "up" type: DECONVOLUTION bottom: "pool" top: "up"
         convolution_param: < num_output: 8, group: 8, kernel_size: [4, 4], stride: 2 > }
layers { name: "random" type: POOLING bottom: "up" top: "random"
         pooling_param { pool: STOCHASTIC kernel_size: 2 } }
"""


def litert_schema():
    needs("litert")
    from ai_edge_litert import schema_py_generated

    return schema_py_generated


def tflite_chain():
    """A model in which each op feeds the next, and no two axes are treated alike."""
    fb = litert_schema()
    import flatbuffers

    tensors, buffers, codes, operators = [], [fb.BufferT()], [], []

    def tensor(name, constant=None):
        if constant is None:
            tensors.append(fb.TensorT([1, 1, 1, 1], name=name))
        else:
            buffers.append(fb.BufferT(np.frombuffer(constant.tobytes(), np.uint8)))
            kind = getattr(fb.TensorType, constant.dtype.name.upper())
            tensors.append(fb.TensorT(list(constant.shape), kind, len(buffers) - 1, name))
        return len(tensors) - 1

    def op(name, options, *operands, integers=False):
        inputs = [each if isinstance(each, int) else tensor("constant", each) for each in operands]
        code = getattr(fb.BuiltinOperator, name)
        codes.append(fb.OperatorCodeT(min(code, 127), builtinCode=code))
        kind = getattr(fb.BuiltinOptions, type(options).__name__[:-1])
        operators.append(fb.OperatorT(len(codes) - 1, inputs, [tensor(name)], kind, options))
        tensors[-1].type = fb.TensorType.INT32 if integers else fb.TensorType.FLOAT32
        return len(tensors) - 1

    def ones(*shape):
        return np.ones(shape, np.float32)

    def ints(*values):
        return np.array(values, np.int32)

    x = tensor("image")
    tensors[x].shape, tensors[x].shapeSignature = [1, 1, 1, 2], [1, -1, -1, 2]
    x = op(
        "CONV_2D",
        fb.Conv2DOptionsT(strideH=2, strideW=1, dilationWFactor=2),
        x,
        ones(4, 3, 2, 2),
        ones(4),
    )
    x = op("RELU", fb.NegOptionsT(), x)
    x = op("MIRROR_PAD", fb.MirrorPadOptionsT(mode=1), x, ints([0, 0], [1, 0], [0, 2], [0, 0]))
    x = op(
        "DEPTHWISE_CONV_2D",
        fb.DepthwiseConv2DOptionsT(1, 2, 1, 2, dilationHFactor=2),
        x,
        ones(1, 2, 3, 8),
        ones(8),
    )
    size = op("SHAPE", fb.ShapeOptionsT(fb.TensorType.INT32), x, integers=True)
    size = op(
        "STRIDED_SLICE", fb.StridedSliceOptionsT(), size, ints(1), ints(3), ints(1), integers=True
    )
    size = op("MUL", fb.MulOptionsT(), size, ints(2, 3), integers=True)
    x = op("RESIZE_BILINEAR", fb.ResizeBilinearOptionsT(alignCorners=True), x, size)
    x = op("CONCATENATION", fb.ConcatenationOptionsT(axis=-1), x, x)
    x = op(
        "AVERAGE_POOL_2D", fb.Pool2DOptionsT(strideH=2, strideW=3, filterHeight=3, filterWidth=2), x
    )
    x = op(
        "RESIZE_NEAREST_NEIGHBOR",
        fb.ResizeNearestNeighborOptionsT(halfPixelCenters=True),
        x,
        ints(4, 5),
    )
    x = op(
        "TRANSPOSE_CONV",
        fb.TransposeConvOptionsT(strideH=2, strideW=3),
        ints(1, 7, 15, 2),
        ones(2, 3, 4, 16),
        x,
    )
    builder = flatbuffers.Builder()
    builder.Finish(
        fb.ModelT(3, codes, [fb.SubGraphT(tensors, [0], [x], operators)], buffers=buffers).Pack(
            builder
        ),
        b"TFL3",
    )
    return bytes(builder.Output())
