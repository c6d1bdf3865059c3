"""Reads PyTorch's calls, and its modules as print(model) shows them."""

from __future__ import annotations

from math import inf, nan

from padcheck.backends.calls.reader import Reader
from padcheck.backends.calls.syntax import Invocation, Name
from padcheck.backends.torch.calls import convolutions, others, pads, pools, resizes

_FIXED_MODES = {"UpsamplingNearest2d": "nearest", "UpsamplingBilinear2d": "bilinear"}
_MODULES = ("", "conv.", "pooling.", "padding.", "upsampling.", "fold.", "pixelshuffle.")


def _as_constructed(invocation: Invocation, bare: bool) -> Invocation:
    """print(model) shows some layers with arguments that their constructors don't take."""
    if not bare:
        return invocation
    name, positional = invocation.callee.rpartition(".")[2], invocation.positional
    keywords = {key: _printed_number(value) for key, value in invocation.keywords.items()}
    if name in _FIXED_MODES and str(keywords.get("mode")) == _FIXED_MODES[name]:
        del keywords["mode"]
    if name.startswith("Lazy") and positional[:1] == (0,):
        positional = positional[1:]  # The input's channels, which it doesn't know yet.
    return invocation._replace(positional=positional, keywords=keywords)


def _printed_number(value: object) -> object:
    is_number = isinstance(value, Name) and value.text in ("inf", "nan")
    return float(repr(value)) if is_number else value


READER = Reader(
    framework="PyTorch",
    prefixes={
        "torch.nn.functional.": "F.",
        "nn.functional.": "F.",
        "functional.": "F.",
        "F.": "F.",
        "nn.": "torch.nn.",
        "torch.": "torch.",
        **{f"{top}nn.modules.{each}": "torch.nn." for top in ("", "torch.") for each in _MODULES},
    },
    functions={
        name: function
        for table in (convolutions, pools, pads, resizes, others)
        for name, function in table.FUNCTIONS.items()
    },
    constants={
        "torch.inf": inf,
        "torch.nan": nan,
        "torch.float32": "float32",
        "torch.float": "float32",
    },
    prepare=_as_constructed,
    unread=others.UNREAD,
)
