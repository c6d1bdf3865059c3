"""How MLX holds a convolution's weights, and how many groups it takes."""

from __future__ import annotations

from padcheck.backends.call import require_allowed
from padcheck.backends.calls.arrays import outputs_first
from padcheck.core.layer import Array
from padcheck.core.layout import channels_to_end
from padcheck.ops.conv.case import Convolution


def placed_weights(case: Convolution, w: Array) -> Array:
    """As [out, *filter, in / groups], whether or not the convolution is transposed."""
    return channels_to_end(outputs_first(w, case.groups) if case.is_transposed else w)


def require_groups_allowed(case: Convolution) -> None:
    require_allowed(case.groups == 1 or case.rank < 3, "it supports no groups in 3-D")
