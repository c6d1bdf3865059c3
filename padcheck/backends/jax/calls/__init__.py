"""Reads JAX's calls."""

from __future__ import annotations

from padcheck.backends.calls.reader import Reader
from padcheck.backends.jax.calls import convolutions, pads, pools, resizes
from padcheck.backends.jax.calls.common import CONSTANTS

READER = Reader(
    framework="JAX",
    prefixes={
        "jax.lax.": "lax.",
        "lax.": "lax.",
        "jax.numpy.": "jnp.",
        "jnp.": "jnp.",
        "jsp.": "jax.scipy.",
        "jax.": "jax.",
        "stax.": "jax.example_libraries.stax.",
        "ResizeMethod.": "jax.image.ResizeMethod.",
    },
    functions=convolutions.FUNCTIONS | pools.FUNCTIONS | pads.FUNCTIONS | resizes.FUNCTIONS,
    constants=CONSTANTS,
    unread={
        "jax.example_libraries.stax.": (
            "give the call that it makes: lax.conv_general_dilated, lax.conv_transpose or "
            "lax.reduce_window"
        ),
        **dict.fromkeys(["lax.slice_in_dim", "lax.dynamic_slice_in_dim"], "give lax.slice"),
    },
)
