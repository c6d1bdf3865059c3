"""The keys of pad."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PlainValidator, ValidationInfo

from padcheck.core.case import Case
from padcheck.core.fields import Number, one_of, read_pad, read_pad_form
from padcheck.core.limits import LARGEST_NUMBER, KeyProblem
from padcheck.core.windows import SAME_WORDS, Pairs
from padcheck.ops.pad.reference import Pad, PadMode

_Cells = Annotated[int, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
_Forms = _Cells | list[_Cells | tuple[_Cells, _Cells]]


def _read_numbers(value: object, info: ValidationInfo) -> object:
    pad = read_pad_form(value, info, may_crop=True)
    if pad in SAME_WORDS:
        raise ValueError(f"{pad} needs a window, and the pad op has none; give numbers")
    return read_pad(0, info) if pad == "valid" else pad


class PadCase(Case):
    """Pads the spatial axes, as numpy.pad does. Negative numbers crop, before any padding."""

    spellings: ClassVar[dict[str, str]] = {
        **Case.spellings,
        **dict.fromkeys(["padding", "pads", "paddings", "pad_width"], "pad"),
        **dict.fromkeys(["constant_value", "constant_values"], "value"),
        "padding_mode": "mode",
    }
    axis_keys: ClassVar[dict[str, object]] = {"pad": (0, 0)}
    opt_ins: ClassVar[tuple[str, ...]] = ("negative_pad",)
    takes_any_layout: ClassVar[bool] = True

    op: Literal["pad"] = "pad"
    pad: Annotated[Pairs, PlainValidator(_read_numbers, json_schema_input_type=_Forms)]
    mode: Annotated[
        PadMode, one_of(PadMode, replicate="edge", circular="wrap", zeros="constant")
    ] = "constant"
    value: Number = 0.0

    @property
    def negative_pad(self) -> bool:
        return min(map(min, self.pad)) < 0

    @property
    def only_crops(self) -> bool:
        return max(map(max, self.pad)) <= 0

    def check(self) -> None:
        super().check()
        if not self.has_output or self.mode == "constant":
            return
        for name, left in zip(self.axis_names, self.layer().kept_size, strict=True):
            if left < 1:
                nothing = f"crops all of {name}, which leaves {self.mode} no cell to copy"
                raise KeyProblem("pad", f"{nothing}; crop less")

    def with_fill(self, convert: Callable[[float], float]) -> Self:
        return self.model_copy(update={"value": convert(self.value)})

    def why_no_output(self) -> KeyProblem:
        return KeyProblem("pad", str(super().why_no_output()))

    def layer(self) -> Pad:
        return Pad(self.x_shape[2:], self.pad, self.mode, float(np.float32(self.value)))
