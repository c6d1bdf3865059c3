"""Reads the calls of Keras 3: its layers, and keras.ops."""

from __future__ import annotations

from padcheck.backends.calls.reader import Reader
from padcheck.backends.keras.calls import convolutions, pads, pools, resizes

_HOMES = ("", "tf.", "tensorflow.", "tf1.", "tf.compat.v1.", "tensorflow.compat.v1.")

READER = Reader(
    framework="Keras",
    prefixes={
        **{f"{home}keras.": "keras." for home in _HOMES},
        "K.": "keras.backend.",
        "layers.": "keras.layers.",
        "ops.": "keras.ops.",
    },
    functions=convolutions.FUNCTIONS | pools.FUNCTIONS | pads.FUNCTIONS | resizes.FUNCTIONS,
    constants={
        "keras.activations.linear": "linear",
        "tf.float32": "float32",
        "np.float32": "float32",
    },
    unread={
        "keras.backend.": "the backend's ops are deprecated, so give one in keras.ops, or a layer"
    },
)
