"""The code that builds and runs a LiteRT model, in a worker and in a repro script."""

from __future__ import annotations

# The converter would need TensorFlow, and would rewrite the ops before LiteRT saw them.
PRELUDE = '''\
import ai_edge_litert
import flatbuffers
from ai_edge_litert import schema_py_generated as fb
from ai_edge_litert.interpreter import Interpreter


class Op:
    """A builtin op on other Ops and arrays.

    An array is a constant, unless its place among the operands is `fed` or `computed`. `quant`
    lists arrays, and None for the result, each with its scales, its zero point and the scales' axis.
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
    builder = flatbuffers.Builder()
    builder.Finish(fb.ModelT(3, codes, [graph], buffers=buffers).Pack(builder), b"TFL3")
    interpreter = Interpreter(model_content=bytes(builder.Output()))
    interpreter.allocate_tensors()
    for index, array in inputs.items():
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return interpreter.get_tensor(output)
'''
