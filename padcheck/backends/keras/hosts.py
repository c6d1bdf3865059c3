"""Keras on each of the frameworks that it can run on."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from padcheck.backends.backend import OtherwiseSet
from padcheck.backends.call import Call
from padcheck.backends.jax.adapter import Jax
from padcheck.backends.keras.adapter import Keras
from padcheck.backends.keras.claims import ON_TORCH, transposed_page
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.tensorflow.adapter import TensorFlow
from padcheck.backends.tensorflow.claims import cpu_limits, kernel_faults
from padcheck.backends.tensorflow.port_steps import with_onednn_flipped
from padcheck.backends.torch.adapter import Torch
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim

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

    def claims_about(self, case: Case) -> Sequence[Claim]:
        onednn = self.facts.get("onednn", True)
        limits = cpu_limits(case, onednn, transposed_page(case))
        return [
            *[limit._replace(ops=("conv_transpose",)) for limit in limits],
            *kernel_faults(case, onednn),
            *super().claims_about(case),
        ]

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"onednn": self.facts.get("onednn")}

    def otherwise_set(self) -> OtherwiseSet | None:
        return with_onednn_flipped(self)

    def script_env(self) -> dict[str, str]:
        return TensorFlow(self.name, facts=self.facts).script_env() | self.env


class KerasJax(Keras):
    host = Jax
    imports = "import jax\nimport keras"
    asks = _asks(Jax)
    env = Jax.env | _NO_HOME | {"KERAS_BACKEND": "jax"}
    worker_prelude = Jax.worker_prelude
    quick_prelude = Jax.quick_prelude
    fuses = 50

    def fuse(self, calls: Sequence[Call]) -> Call:
        return Jax(self.name).fuse(calls)


class KerasTorch(Keras):
    host = Torch
    imports = "import keras\nimport torch"
    asks = _asks(Torch)
    env = _NO_HOME | {"KERAS_BACKEND": "torch", "KERAS_TORCH_DEVICE": "cpu"}
    quick_env = Torch.quick_env
    wrap_mode = "circular"
    claims = ON_TORCH
