"""Reads PyTorch's calls, and its modules as print(model) shows them."""

from __future__ import annotations

from math import inf, nan

from padcheck.backends.calls.reader import Reader
from padcheck.backends.calls.syntax import Invocation
from padcheck.backends.torch.calls import convolutions, pads, pools, resizes


def _as_constructed(invocation: Invocation, bare: bool) -> Invocation:
    """print(model) shows a mode for two layers whose constructors take none."""
    if not (bare and invocation.callee.startswith("torch.nn.Upsampling")):
        return invocation
    keywords = {name: value for name, value in invocation.keywords.items() if name != "mode"}
    return invocation._replace(keywords=keywords)


READER = Reader(
    framework="PyTorch",
    prefixes={
        "torch.nn.functional.": "F.",
        "nn.functional.": "F.",
        "F.": "F.",
        "nn.": "torch.nn.",
        "torch.": "torch.",
    },
    functions=convolutions.FUNCTIONS | pools.FUNCTIONS | pads.FUNCTIONS | resizes.FUNCTIONS,
    constants={
        "torch.inf": inf,
        "torch.nan": nan,
        "torch.float32": "float32",
        "torch.float": "float32",
    },
    prepare=_as_constructed,
)
