"""One model in each form that people ship, made by the real converter, and run by its runtime."""

import subprocess
import warnings
from contextlib import redirect_stdout
from functools import cached_property
from io import StringIO
from pathlib import Path

import numpy as np
from whole_models.net import noise

SUFFIXES = {
    "pt2": ".pt2",
    "torchscript-onnx": ".onnx",
    "opset10-onnx": ".onnx",
    "dynamic-onnx": ".onnx",
    "torch-onnx": ".onnx",
    "onnxsim": ".onnx",
    "qdq": ".onnx",
    "qoperator": ".onnx",
    "keras": ".keras",
    "h5": ".h5",
    "tf2onnx": ".onnx",
    "tflite": ".tflite",
    "tflite-int8": ".tflite",
    "litert-torch": ".tflite",
    "onnx2tf": ".tflite",
}
QUANTISED = {"qdq", "qoperator", "tflite-int8"}
FROM_KERAS = {"keras", "h5", "tf2onnx", "tflite", "tflite-int8"}
CHANNELS_LAST = {*FROM_KERAS, "onnx2tf"}

LITERT_TORCH = """
import sys, litert_torch, torch
program = torch.export.load(sys.argv[1])
litert_torch.convert(program.module(), program.example_inputs[0]).export(sys.argv[2])
"""
ONNX2TF = """
import os, pathlib, sys, onnx2tf
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
onnx2tf.convert(sys.argv[1], output_folder_path="converted", verbosity="error")
os.replace(next(pathlib.Path("converted").glob("*_float32.tflite")), sys.argv[2])
"""


class Forms:
    """`changes` gives some layers other settings. Each file is made when it is first asked for."""

    def __init__(self, architecture, folder, changes=None, full=False):
        self.architecture, self.changes, self.full = architecture, changes or {}, full
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def _in_torch(self):
        from whole_models.in_torch import torch_model

        return torch_model(self.architecture, self.changes, self.full)

    @property
    def torch(self):
        return self._in_torch[0]

    @property
    def layers(self):
        return self._in_torch[1]

    @cached_property
    def keras(self):
        from whole_models.in_keras import keras_model

        return keras_model(self.architecture, self.changes, self.full)

    def input(self, form="pt2", size=None):
        x = noise("input", self.architecture.at_size(size).shape)
        return np.ascontiguousarray(np.moveaxis(x, 1, -1)) if form in CHANNELS_LAST else x

    def file(self, form):
        path = self.folder / f"{form}{SUFFIXES[form]}"
        if not path.exists():
            with warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()):
                getattr(self, f"_write_{form.replace('-', '_')}")(path)
        return path

    def _example(self):
        import torch

        return (torch.from_numpy(self.input()),)

    def _write_pt2(self, path):
        import torch

        torch.export.save(torch.export.export(self.torch, self._example()), path)

    def _write_torchscript_onnx(self, path, opset=17, **more):
        import torch

        torch.onnx.export(self.torch, self._example(), path, input_names=["x"], dynamo=False, opset_version=opset, **more)  # fmt: skip

    def _write_opset10_onnx(self, path):
        self._write_torchscript_onnx(path, opset=10)

    def _write_dynamic_onnx(self, path):
        axes = list(range(2, len(self.architecture.shape)))
        self._write_torchscript_onnx(path, dynamic_axes={"x": axes})

    def _write_torch_onnx(self, path):
        import torch

        torch.onnx.export(self.torch, self._example(), path, input_names=["x"], verbose=False)

    def _write_onnxsim(self, path):
        import onnx
        import onnxsim

        onnx.save(onnxsim.simplify(onnx.load(self.file("torchscript-onnx")))[0], path)

    def _write_qdq(self, path):
        self._quantise(path, "QDQ")

    def _write_qoperator(self, path):
        self._quantise(path, "QOperator")

    def _quantise(self, path, style):
        from onnxruntime import quantization

        feeds = iter([{"x": self.input()}])

        class Reader(quantization.CalibrationDataReader):
            def get_next(self):
                return next(feeds, None)

        # Signed weights can saturate onnxruntime's kernels on x86-64 without VNNI.
        unsigned = quantization.QuantType.QUInt8
        quantization.quantize_static(self.file("onnxsim"), path, Reader(), quantization.QuantFormat[style], activation_type=unsigned, weight_type=unsigned)  # fmt: skip

    def _write_keras(self, path):
        self.keras.save(path)

    _write_h5 = _write_keras

    def _write_tf2onnx(self, path):
        import tensorflow as tf
        import tf2onnx

        signature = [tf.TensorSpec(self.input("keras").shape, name="x")]
        tf2onnx.convert.from_function(tf.function(self.keras), signature, output_path=str(path))

    def _write_tflite(self, path):
        import tensorflow as tf

        path.write_bytes(tf.lite.TFLiteConverter.from_keras_model(self.keras).convert())

    def _write_tflite_int8(self, path):
        import tensorflow as tf

        converter = tf.lite.TFLiteConverter.from_keras_model(self.keras)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [[self.input("keras")]]
        path.write_bytes(converter.convert())

    def _write_litert_torch(self, path):
        self._convert_apart("litert-torch", LITERT_TORCH, self.file("pt2"), path)

    def _write_onnx2tf(self, path):
        self._convert_apart("onnx2tf", ONNX2TF, self.file("torchscript-onnx"), path)

    def _convert_apart(self, route, script, source, path):
        """These converters have environments of their own, which `padcheck setup` makes."""
        (python,) = Path.home().glob(f".cache/padcheck/converters/{route}-*/bin/python")
        subprocess.run([python, "-c", script, source, path], cwd=self.folder, capture_output=True, check=True)  # fmt: skip
