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
    },
    functions=convolutions.FUNCTIONS | pools.FUNCTIONS | pads.FUNCTIONS | resizes.FUNCTIONS,
    constants=CONSTANTS,
)
