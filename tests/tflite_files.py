"""Builds .tflite files op by op, and runs them on LiteRT's interpreter."""

import numpy as np
from models import litert_schema

_OPTIONS = {
    "CONV_2D": "Conv2D", "DEPTHWISE_CONV_2D": "DepthwiseConv2D", "TRANSPOSE_CONV": "TransposeConv",
    "MAX_POOL_2D": "Pool2D", "AVERAGE_POOL_2D": "Pool2D", "MEAN": "Reducer", "PADV2": "PadV2",
    "SPACE_TO_BATCH_ND": "SpaceToBatchND", "BATCH_TO_SPACE_ND": "BatchToSpaceND",
}  # fmt: skip


def ints(*values):
    return np.array(values, np.int32)


def numbers(*shape, dtype=np.float32):
    return np.random.default_rng(len(shape)).integers(-4, 5, shape).astype(dtype)


class Tflite:
    """An op's result has its input's type and scale unless it is given others."""

    def __init__(self, shape, dtype="float32", quant=None):
        self.fb = litert_schema()
        self.tensors, self.buffers, self.codes, self.operators = [], [self.fb.BufferT()], [], []
        self.subgraphs = []
        self.x = self._tensor("image", shape, dtype, quant)

    def _tensor(self, name, shape, dtype, quant, buffer=0):
        tensor = self.fb.TensorT(
            list(shape), getattr(self.fb.TensorType, dtype.upper()), buffer, name
        )
        if quant:
            scales, zero_point, *axis = quant
            scales = np.ravel(scales).tolist()
            tensor.quantization = self.fb.QuantizationParametersT(
                scale=scales, zeroPoint=[zero_point] * len(scales), quantizedDimension=sum(axis)
            )
        tensor.held = dtype, quant
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def constant(self, cells, quant=None):
        self.buffers.append(self.fb.BufferT(np.frombuffer(cells.tobytes(), np.uint8)))
        return self._tensor("constant", cells.shape, cells.dtype.name, quant, len(self.buffers) - 1)

    def op(self, op, *operands, name=None, held=None, results=1, **options):
        fb, code = self.fb, getattr(self.fb.BuiltinOperator, op)
        inputs = [each if isinstance(each, int) else self.constant(each) for each in operands]
        held = held or self.tensors[inputs[{"TRANSPOSE_CONV": 2, "SPLIT": 1}.get(op, 0)]].held
        outputs = [self._tensor(name or op, [], *held) for _ in range(results)]
        kind = _OPTIONS.get(op, op.title().replace("_", "")) + "Options"
        self.codes.append(fb.OperatorCodeT(min(code, 127), builtinCode=code))
        self.operators.append(fb.OperatorT(len(self.codes) - 1, inputs, outputs))
        if hasattr(fb, kind):
            self.operators[-1].builtinOptionsType = getattr(fb.BuiltinOptions, kind)
            self.operators[-1].builtinOptions = getattr(fb, f"{kind}T")(**options)
        return outputs[0]

    def conv(self, x, w, op="CONV_2D", **options):
        bias = np.zeros(w.shape[0 if op == "CONV_2D" else 3], np.float32)
        return self.op(op, x, w, bias, **{"padding": 1, "strideH": 1, "strideW": 1} | options)

    def composite(self, x, body):
        """`body` builds the op's own subgraph, from its input."""
        outer = self.tensors, self.operators
        self.tensors, self.operators = [], []
        result = body(self._tensor("inner", [1] * 4, "float32", None))
        self.subgraphs.append(self.fb.SubGraphT(self.tensors, [0], [result], self.operators))
        self.tensors, self.operators = outer
        y = self.op("STABLEHLO_COMPOSITE", x)
        options = self.fb.StableHLOCompositeOptionsT("aten.anything", len(self.subgraphs), [])
        self.operators[-1].builtinOptions2 = options
        self.operators[-1].builtinOptions2Type = self.fb.BuiltinOptions2.StableHLOCompositeOptions
        return y

    def _packed(self):
        import flatbuffers

        graph = self.fb.SubGraphT(self.tensors, [0], self.operators[-1].outputs, self.operators)
        builder = flatbuffers.Builder()
        model = self.fb.ModelT(3, self.codes, [graph, *self.subgraphs], buffers=self.buffers)
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def save(self, path):
        """With every tensor's real shape, as a converter writes them."""
        from ai_edge_litert.interpreter import Interpreter, OpResolverType

        own_kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        interpreter = Interpreter(
            model_content=self._packed(), experimental_op_resolver_type=own_kernels
        )
        interpreter.allocate_tensors()
        interpreter.invoke()
        for details in interpreter.get_tensor_details():
            if details["index"] < len(self.tensors):
                self.tensors[details["index"]].shape = details["shape"].tolist()
        path.write_bytes(self._packed())
        return path


def interpreted(path, x):
    """None if LiteRT, with its default settings, refuses an input of this shape."""
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(path))
    interpreter.resize_tensor_input(0, x.shape)
    try:
        interpreter.allocate_tensors()
        interpreter.set_tensor(0, x)
        interpreter.invoke()
    except RuntimeError:
        return None
    return interpreter.get_tensor(interpreter.get_output_details()[-1]["index"])
