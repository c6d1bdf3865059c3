"""Keras on each of the frameworks that it can run on."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from padcheck.backends.call import Call, require
from padcheck.backends.jax.adapter import Jax
from padcheck.backends.keras.adapter import Keras
from padcheck.backends.padding import require_mirror_fits
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.tensorflow.adapter import TensorFlow
from padcheck.backends.torch.adapter import Torch
from padcheck.backends.torch.limits import require_padding_fits
from padcheck.core.layer import Tensors
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.case import PadCase

# Keras reads and writes a settings file in KERAS_HOME, and does without one where it can't.
_NO_HOME = {"KERAS_HOME": os.devnull}


def _asks(host: type[PythonBackend]) -> dict[str, str]:
    adaptive = "hasattr(keras.layers, 'AdaptiveMaxPooling1D')"
    return host.asks | {"host": f"str({host.version})", "adaptive": adaptive}


class KerasTensorFlow(Keras):
    host = TensorFlow
    imports = "import keras\nimport tensorflow as tf"
    asks = _asks(TensorFlow)
    env = TensorFlow.env | _NO_HOME | {"KERAS_BACKEND": "tensorflow"}

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"onednn": self.facts.get("onednn")}

    def script_env(self) -> dict[str, str]:
        return TensorFlow(self.name, facts=self.facts).script_env() | self.env

    def conv_transpose(self, case: ConvTransposeCase, data: Tensors) -> Call:
        # Keras finds TensorFlow a channels-first kernel for every op but this one.
        if not self.facts.get("onednn") and not case.channels_last:
            case = case.rearranged(f"N{case.axis_names}C")
        return super().conv_transpose(case, data)

    def _pad_mode(self, case: PadCase) -> str:
        require(case.mode not in ("edge", "wrap"), f"on TensorFlow, pad has no {case.mode} mode")
        require_mirror_fits(case)
        return case.mode


class KerasJax(Keras):
    host = Jax
    imports = "import jax\nimport keras"
    asks = _asks(Jax)
    env = Jax.env | _NO_HOME | {"KERAS_BACKEND": "jax"}
    quick_env = Jax.quick_env
    fuses = 50

    def fuse(self, calls: Sequence[Call]) -> Call:
        return Jax(self.name).fuse(calls)


class KerasTorch(Keras):
    host = Torch
    imports = "import keras\nimport torch"
    asks = _asks(Torch)
    env = _NO_HOME | {"KERAS_BACKEND": "torch", "KERAS_TORCH_DEVICE": "cpu"}
    quick_env = Torch.quick_env

    def _pad_mode(self, case: PadCase) -> str:
        require(case.mode != "edge", "on PyTorch, pad has no edge mode")
        require_padding_fits(case)
        return "circular" if case.mode == "wrap" else case.mode
