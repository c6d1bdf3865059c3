"""What the routes that end in LiteRT share. Their `model` is the bytes of a .tflite file."""

from __future__ import annotations

MODULE = "ai_edge_litert"
DISTRIBUTION = "ai-edge-litert"
IMPORTS = "from ai_edge_litert.interpreter import Interpreter"
TITLE = "LiteRT"


def runner(input_name: str = "name", output_name: str = 'name.replace("x", "y")') -> str:
    """Runs the model's only signature, which also resizes its inputs to the arrays' shapes.

    The arguments are expressions for the names in that signature. They may read `name`, which is
    the route's own for the input, and `number`, its position. Converters reorder both sides.
    """
    fed = "inputs"
    if input_name != "name":
        fed = f"{{{input_name}: inputs[name] {_for_each_input(input_name)}}}"
    return (
        "interpreter = Interpreter(model_content=model)\n"
        f"results = interpreter.get_signature_runner()(**{fed})\n"
        f"outputs = [results[{output_name}] {_for_each_input(output_name)}]"
    )


def _for_each_input(expression: str) -> str:
    is_numbered = "number" in expression
    return "for number, name in enumerate(inputs)" if is_numbered else "for name in inputs"


_DESCRIBING = """
import numpy as np
from ai_edge_litert import schema_py_generated as fb

ENUMS = {
    "padding": fb.Padding,
    "mode": fb.MirrorPadMode,
    "fusedActivationFunction": fb.ActivationFunctionType,
}
INTEGERS = {fb.TensorType.INT32: np.int32, fb.TensorType.INT64: np.int64}

def name_in(enum, value):
    return next((name for name, each in vars(enum).items() if each == value), str(value))

def integer_operands(op):
    for tensor in [graph.tensors[index] for index in op.inputs if index >= 0]:
        data = proto.buffers[tensor.buffer].data
        if tensor.type in INTEGERS and data is not None:
            values = np.frombuffer(bytes(data), INTEGERS[tensor.type])
            shape = () if tensor.shape is None else tensor.shape
            yield str(values.reshape(shape).tolist()) if values.size <= 12 else "[…]"

def options(op):
    own = op.builtinOptions or op.builtinOptions2
    for name, value in vars(own).items() if own else ():
        shown = name_in(ENUMS[name], value) if name in ENUMS else np.asarray(value).tolist()
        is_neutral = shown in (None, "NONE") or (name.startswith("dilation") and shown == 1)
        if not is_neutral and name != "quantizedBiasType":
            yield f"{name}={shown}"

def line(op):
    code = proto.operatorCodes[op.opcodeIndex]
    builtin = name_in(fb.BuiltinOperator, max(code.builtinCode, code.deprecatedBuiltinCode))
    name = code.customCode.decode() if code.customCode else builtin
    return f"{name}({', '.join([*integer_operands(op), *options(op)])})"

proto = fb.ModelT.InitFromPackedBuf(model)
graph = proto.subgraphs[0]
text = "\\n".join(map(line, graph.operators or []))
"""

EMITTED = f'exec({_DESCRIBING!r}, scope := {{"model": model}}) or scope["text"]'
"""A line for each op, with its options and its small integer constants, such as a pad's cells."""
