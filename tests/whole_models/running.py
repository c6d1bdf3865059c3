"""Runs a model's file on its own runtime, with no part of padcheck."""

from functools import cache

import numpy as np
from whole_models.forms import CHANNELS_LAST

ROUNDING = 1e-4
"""Of the largest output. float32 has 7 digits, and no model here is 200 layers deep."""


def on_onnxruntime(model, x):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return session.run(None, {session.get_inputs()[0].name: x})


def on_litert(path, x):
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(path))
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
    interpreter.invoke()
    return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]


def on_torch(module, x):
    import torch

    with torch.no_grad():
        return [each.numpy() for each in module(torch.from_numpy(x))]


def on_keras(model, x):
    import keras

    # Unlike model(x), this takes any size.
    given = model.call(keras.ops.convert_to_tensor(x))
    return [np.asarray(each) for each in keras.tree.flatten(given)]


def at_any_size(path):
    """The ONNX model without the sizes that its file declares."""
    import onnx

    model = onnx.load(path)
    model.graph.ClearField("value_info")
    for each in (*model.graph.input, *model.graph.output):
        each.type.tensor_type.ClearField("shape")
    return model.SerializeToString()


@cache
def outputs(forms, form, size=None):
    """With channels first, and in order of shape, since converters reorder them."""
    x, path = forms.input(form, size), forms.file(form)
    if path.suffix == ".onnx":
        given = on_onnxruntime(at_any_size(path) if size else path, x)
    elif path.suffix == ".tflite":
        given = on_litert(path, x)
    elif path.suffix == ".pt2":
        import torch

        given = on_torch(torch.export.load(path).module(), x)
    else:
        given = on_keras(forms.keras, x)
    if form == "onnx2tf":
        # It moves the channels of some outputs, and not of others.
        unmoved = [each.shape for each in outputs(forms, "torchscript-onnx")]
        given = [each if each.shape in unmoved else np.moveaxis(each, -1, 1) for each in given]
    elif form in CHANNELS_LAST:
        given = [np.moveaxis(each, -1, 1) for each in given]
    return sorted(given, key=np.shape)


def gap(first, second):
    """The largest difference in any output, as a share of that output's largest value."""
    if [each.shape for each in first] != [each.shape for each in second]:
        return np.inf
    return max(np.abs(a - b).max() / np.abs(a).max() for a, b in zip(first, second, strict=True))
