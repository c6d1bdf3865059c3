"""Reads MLX's calls. Its layers are written mlx.nn.Conv2d, since nn.Conv2d is PyTorch's."""

from __future__ import annotations

from math import inf, nan

from padcheck.backends.calls.reader import Reader
from padcheck.backends.mlx.calls import convolutions, pads, pools, resizes

READER = Reader(
    framework="MLX",
    prefixes={"mlx.core.": "mx.", "mx.": "mx.", "mlx.nn.layers.": "mlx.nn.", "mlx.": "mlx."},
    functions=convolutions.FUNCTIONS | pools.FUNCTIONS | pads.FUNCTIONS | resizes.FUNCTIONS,
    constants={"mx.inf": inf, "mx.nan": nan},
    owns_names=False,
    unread={"mx.slice": "a crop is op: pad, with numbers below 0"},
)
