"""The keys of pad."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import PlainValidator, ValidationInfo

from padcheck.core.case import Case
from padcheck.core.fields import Number, NumericPadForms, Pairs, one_of, read_pad
from padcheck.core.windows import SAME_WORDS
from padcheck.ops.pad.reference import Pad, PadMode


def _read_numbers(value: object, info: ValidationInfo) -> object:
    pad = read_pad(value, info)
    if pad in SAME_WORDS:
        raise ValueError(f"{pad} needs a window, and the pad op has none; give numbers")
    return read_pad(0, info) if pad == "valid" else pad


class PadCase(Case):
    """Pads the spatial axes, as numpy.pad does."""

    spellings: ClassVar[dict[str, str]] = {
        **Case.spellings,
        **dict.fromkeys(["padding", "pads", "paddings", "pad_width"], "pad"),
        **dict.fromkeys(["constant_value", "constant_values"], "value"),
        "padding_mode": "mode",
    }
    axis_keys: ClassVar[dict[str, object]] = {"pad": (0, 0)}
    takes_any_layout: ClassVar[bool] = True

    op: Literal["pad"] = "pad"
    pad: Annotated[Pairs, PlainValidator(_read_numbers, json_schema_input_type=NumericPadForms)]
    mode: Annotated[
        PadMode, one_of(PadMode, replicate="edge", circular="wrap", zeros="constant")
    ] = "constant"
    value: Number = 0.0

    def layer(self) -> Pad:
        return Pad(self.x_shape[2:], self.pad, self.mode, float(np.float32(self.value)))
