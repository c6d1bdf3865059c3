"""The code that builds and runs a LiteRT model, in a worker and in a repro script."""

from __future__ import annotations

# The converter would need TensorFlow, and would rewrite the ops before LiteRT saw them.
PRELUDE = '''\
import ai_edge_litert
import flatbuffers
from ai_edge_litert import schema_py_generated as fb
from ai_edge_litert.interpreter import Interpreter


class Op:
    """A builtin op on other Ops and arrays. An array is a constant, unless it is operands[fed]."""

    def __init__(self, name, options, operands, fed=0):
        self.name, self.options, self.operands, self.fed = name, options, operands, fed
        self.ndim = operands[fed].ndim + {"EXPAND_DIMS": 1, "SQUEEZE": -1}.get(name, 0)

    def __array__(self, *args, **kwargs):
        return run(self.name, self.options, self.operands, self.fed)


def run(name, options, operands, fed=0, quant=()):
    """Runs one model, of this op and of every Op that leads to it.

    `quant` lists arrays, and None for the output, each with its scale and zero point.
    """
    tensors, buffers, codes, ops, inputs, places = [], [fb.BufferT()], [], [], {}, {}

    def place(part, is_fed):
        if id(part) in places:
            return places[id(part)]
        if isinstance(part, Op):
            read = [place(each, i == part.fed) for i, each in enumerate(part.operands)]
            op = fb.OperatorT(len(codes), read, [len(tensors)], builtinOptions=part.options)
            op.builtinOptionsType = getattr(fb.BuiltinOptions, type(part.options).__name__[:-1])
            code = getattr(fb.BuiltinOperator, part.name)
            codes.append(fb.OperatorCodeT(min(code, 127), builtinCode=code))
            ops.append(op)
            tensors.append(fb.TensorT([1] * part.ndim))  # The op works out the real shape.
        else:
            if is_fed:
                inputs[len(tensors)] = part
            kind = getattr(fb.TensorType, part.dtype.name.upper())
            tensors.append(fb.TensorT(list(part.shape), kind, buffer=len(buffers)))
            buffers.append(fb.BufferT(None if is_fed else np.frombuffer(part.tobytes(), np.uint8)))
        places[id(part)] = len(tensors) - 1
        return places[id(part)]

    output = place(Op(name, options, operands, fed), False)
    for array, scale, zero_point in quant:
        tensor = tensors[output if array is None else places[id(array)]]
        tensor.quantization = fb.QuantizationParametersT(scale=[scale], zeroPoint=[zero_point])
        tensors[output].type = tensors[places[id(operands[fed])]].type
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
