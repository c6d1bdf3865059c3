"""The frameworks whose live models padcheck reads. Of those that fit a model, the first does."""

from __future__ import annotations

from padcheck.backends.keras.model.copying import reduce_keras
from padcheck.backends.keras.model.formats import read_keras
from padcheck.backends.live.framework import LiveFramework
from padcheck.backends.torch.model.formats import read_torch

LIVE_FRAMEWORKS = [
    # On torch, a Keras model is a torch module too.
    LiveFramework(
        "keras.src.layers.layer.Layer",
        "padcheck.backends.keras.model.worker.configs",
        read_keras,
        reduce_keras,
    ),
    LiveFramework(
        "torch.nn.modules.module.Module", "padcheck.backends.torch.model.answering", read_torch
    ),
]
