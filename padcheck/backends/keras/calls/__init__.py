"""Reads the calls of Keras 3: its layers, and keras.ops."""

from __future__ import annotations

from padcheck.backends.calls.reader import Reader
from padcheck.backends.keras.calls import convolutions, pads, pools, resizes

READER = Reader(
    framework="Keras",
    prefixes={
        "keras.": "keras.",
        "tf.keras.": "keras.",
        "tensorflow.keras.": "keras.",
        "layers.": "keras.layers.",
        "ops.": "keras.ops.",
    },
    functions=convolutions.FUNCTIONS | pools.FUNCTIONS | pads.FUNCTIONS | resizes.FUNCTIONS,
    constants={
        "keras.activations.linear": "linear",
        "tf.float32": "float32",
        "np.float32": "float32",
    },
)
