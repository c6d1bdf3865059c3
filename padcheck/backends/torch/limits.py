"""What PyTorch's documentation rules out, however the call is written."""

from __future__ import annotations

from padcheck.backends.call import require_allowed
from padcheck.ops.conv.case import ConvCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import Pooling


def require_pool_padding_fits(case: Pooling) -> None:
    padding = [0] * case.rank if case.is_same else map(max, case.pairs)
    fits = all(2 * cells <= filter for cells, filter in zip(padding, case.filter, strict=True))
    require_allowed(fits, "a pool's padding may be at most half the kernel")


def require_conv_allowed(case: ConvCase) -> None:
    if case.pad == "same":
        require_allowed(not case.is_strided, 'padding="same" is only for stride 1')
    spare = min(axis.size - max(axis.before, axis.after) for axis in case.axes)
    _require_copies_fit(case.pad_mode, spare)


def require_padding_fits(case: PadCase) -> None:
    spare = min(n - max(pair) for n, pair in zip(case.x_shape[2:], case.pad, strict=True))
    _require_copies_fit(case.mode, spare)


def _require_copies_fit(mode: str, spare: int) -> None:
    require_allowed(mode != "reflect" or spare > 0, "reflect must pad less than the axis's size")
    require_allowed(mode != "wrap" or spare >= 0, "circular may wrap only once")
