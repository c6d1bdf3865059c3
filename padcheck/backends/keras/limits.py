"""What Keras's documentation rules out, however the call is written."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.backends.call import require_allowed
from padcheck.ops.conv.case import Convolution
from padcheck.ops.pad.case import PadCase

_PAD_MODES = {
    "TensorFlow": ("constant", "reflect", "symmetric"),
    "JAX": ("constant", "reflect", "symmetric", "edge", "wrap"),
    "PyTorch": ("constant", "reflect", "symmetric", "circular"),
}
_COPYING_ONCE = {"TensorFlow": ("reflect", "symmetric"), "PyTorch": ("reflect", "circular")}
"""The modes that Keras hands on to a host whose own docs limit them."""


def require_layer_allowed(case: Convolution) -> None:
    both = case.is_strided and case.is_dilated
    require_allowed(not both, "its layers' docs forbid stride with dilation")
    if case.is_transposed and case.rank == 1:
        require_allowed(not case.is_dilated, "Conv1DTranspose's docs forbid dilation")
    if case.is_transposed and case.rank == 2:
        is_even = len(set(case.dilation)) == 1
        require_allowed(is_even, "Conv2DTranspose's docs forbid dilations that differ by axis")


def require_output_padding_allowed(cells: Sequence[int], stride: Sequence[int]) -> None:
    fits = all(extra < step for extra, step in zip(cells, stride, strict=True))
    require_allowed(fits, "its docs keep output_padding below the stride")


def require_pad_allowed(case: PadCase, mode: str, host: str) -> None:
    """`mode` is in Keras's words, and `host` is the framework that it runs on."""
    require_allowed(mode in _PAD_MODES[host], f"its docs rule out pad's {mode} mode on {host}")
    if mode in _COPYING_ONCE.get(host, ()):
        spare = min(n - max(pair) for n, pair in zip(case.x_shape[2:], case.pad, strict=True))
        fits = spare >= (1 if mode == "reflect" else 0)
        require_allowed(fits, f"{host}'s docs let {mode} copy an axis only once")
