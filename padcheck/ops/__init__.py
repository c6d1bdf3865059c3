"""Cases: one class for each op, holding its keys, their checks and its reference layer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from padcheck.core.case import Case
from padcheck.ops.adaptive.case import AdaptiveAvgPoolCase, AdaptiveMaxPoolCase, AdaptivePooling
from padcheck.ops.conv.case import ConvCase, Convolution, ConvTransposeCase
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import AvgPoolCase, LpPoolCase, MaxPoolCase, Pooling, PoolUnpoolCase
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed

OPS: dict[str, type[Case]] = {
    "conv": ConvCase,
    "conv_transpose": ConvTransposeCase,
    "max_pool": MaxPoolCase,
    "avg_pool": AvgPoolCase,
    "lp_pool": LpPoolCase,
    "pool_unpool": PoolUnpoolCase,
    "adaptive_max_pool": AdaptiveMaxPoolCase,
    "adaptive_avg_pool": AdaptiveAvgPoolCase,
    "crop_and_resize": CropAndResizeCase,
    "resize": ResizeCase,
    "pad": PadCase,
}


def build_case(keys: Mapping[str, Any]) -> Case:
    """A case from keys in their own names. Raises pydantic's ValidationError, a ValueError."""
    return OPS[keys["op"]].model_validate(keys)
