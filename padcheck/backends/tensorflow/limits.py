"""What TensorFlow's documentation rules out, for the adapter and for pasted calls alike."""

from __future__ import annotations

from padcheck.backends.call import require_allowed
from padcheck.ops.conv.case import Convolution
from padcheck.ops.pool.case import Pooling
from padcheck.ops.window.case import Windowed


def require_stride_or_dilation(case: Windowed, name: str) -> None:
    both = case.is_strided and case.is_dilated
    require_allowed(not both, f"{name}'s docs forbid stride with dilation")


def require_groups_allowed(case: Convolution) -> None:
    """Groups follow from a filter that has fewer channels than the tensor it slides over."""
    name = "a transposed convolution" if case.is_transposed else "conv3d"
    allowed = case.groups == 1 or (case.rank < 3 and not case.is_transposed)
    require_allowed(allowed, f"the docs of {name} want the filter to have every channel: no groups")


def require_pool_padding_fits(case: Pooling) -> None:
    if not case.is_same:
        fits = all(max(pair) <= k for pair, k in zip(case.pairs, case.filter, strict=True))
        require_allowed(fits, "its docs forbid padding greater than the window")


def require_dilated_pool_allowed(case: Pooling) -> None:
    require_stride_or_dilation(case, "tf.nn.pool")
    both = case.is_dilated and case.is_same
    require_allowed(not both, "tf.nn.pool's docs forbid SAME with dilation")
