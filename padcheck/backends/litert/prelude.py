"""The code that builds and runs a LiteRT model, in a worker and in a repro script."""

from __future__ import annotations

# The converter would need TensorFlow, and would rewrite the ops before LiteRT saw them.
PRELUDE = '''\
from contextlib import suppress
import ai_edge_litert
import flatbuffers
from ai_edge_litert import schema_py_generated as fb
from ai_edge_litert.interpreter import Interpreter, OpResolverType


class Op:
    """A builtin op on other Ops and arrays.

    An array is a constant, unless its place among the operands is `fed` or `computed`. `quant`
    lists arrays, and None for the result, each with its scales, its zero point and their axis.
    """

    def __init__(self, name, options, operands, fed=0, quant=(), computed=None):
        self.name, self.options, self.operands = name, options, operands
        self.fed, self.quant, self.computed = fed, quant, computed
        self.ndim = operands[fed or 0].ndim + {"EXPAND_DIMS": 1, "SQUEEZE": -1}.get(name, 0)

    def __array__(self, *args, **kwargs):
        return run(self.name, self.options, self.operands, self.fed, self.quant, self.computed)


def quantization(scales, zero_point, axis=0):
    scales = np.ravel(scales).tolist()
    return fb.QuantizationParametersT(
        scale=scales, zeroPoint=[zero_point] * len(scales), quantizedDimension=axis
    )


def interpreter_of(model, kernels):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return Interpreter(model_content=bytes(builder.Output()), experimental_op_resolver_type=kernels)


def run(*op, **more):
    """Runs one model, of this Op and of every one that leads to it."""
    tensors, buffers, codes, ops, inputs, places = [], [fb.BufferT()], [], [], {}, {}

    def place(part, is_fed):
        if id(part) in places:
            return places[id(part)]
        if isinstance(part, Op):
            fed = (part.fed, part.computed)
            read = [place(each, i in fed) for i, each in enumerate(part.operands)]
            op = fb.OperatorT(len(codes), read, [len(tensors)], builtinOptions=part.options)
            op.builtinOptionsType = getattr(fb.BuiltinOptions, type(part.options).__name__[:-1])
            code = getattr(fb.BuiltinOperator, part.name)
            codes.append(fb.OperatorCodeT(min(code, 127), builtinCode=code))
            ops.append(op)
            source, result = tensors[read[part.fed or 0]], fb.TensorT()
            for array, *grid in part.quant:
                tensor = result if array is None else tensors[places[id(array)]]
                tensor.quantization = quantization(*grid)
            if part.name == "DEQUANTIZE":
                result.shape = source.shape
            else:  # The op works out the real shape.
                result.shape, result.type = [1] * part.ndim, source.type
                result.quantization = result.quantization or source.quantization
            tensors.append(result)
        else:
            if is_fed:
                inputs[len(tensors)] = part
            kind = getattr(fb.TensorType, part.dtype.name.upper())
            tensors.append(fb.TensorT(list(part.shape), kind, buffer=len(buffers)))
            buffers.append(fb.BufferT(None if is_fed else np.frombuffer(part.tobytes(), np.uint8)))
        places[id(part)] = len(tensors) - 1
        return places[id(part)]

    output = place(Op(*op, **more), False)
    graph = fb.SubGraphT(tensors, list(inputs), [output], ops)
    model = fb.ModelT(3, codes, [graph], buffers=buffers)
    if len(ops) > 1:  # XNNPACK takes an op only if its input has its real shape, as in a file.
        sizer = interpreter_of(model, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
        with suppress(RuntimeError):  # XNNPACK may yet run what LiteRT's own kernels refuse.
            sizer.allocate_tensors()
        for details in sizer.get_tensor_details():
            if details["index"] < len(tensors):
                tensors[details["index"]].shape = details["shape"].tolist()
    interpreter = interpreter_of(model, OpResolverType.AUTO)
    interpreter.allocate_tensors()
    for index, array in inputs.items():
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return interpreter.get_tensor(output)
'''
