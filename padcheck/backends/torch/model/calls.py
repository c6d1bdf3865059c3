"""The call that a user writes for each of ATen's window ops. The readers of calls take it on."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache
from math import floor, isfinite
from typing import Any, NamedTuple

from padcheck.backends.call import arguments
from padcheck.backends.calls.source import python_source
from padcheck.backends.model import CannotRun, Shape, Unreadable
from padcheck.backends.torch.model.graph import Module
from padcheck.core.case import Keys
from padcheck.core.layout import channels_first_shape
from padcheck.core.text import counted

Given = Mapping[str, Any]
"""An op's arguments, with a Value for each tensor."""
_RESIZE_MODES = {"nearest_exact": "nearest-exact"}
_PAD_MODES = {
    "constant_pad_nd": "constant",
    "reflection_pad": "reflect",
    "replication_pad": "replicate",
    "_pad_circular": "circular",
}


class Written(NamedTuple):
    callee: str
    keywords: dict[str, Any]

    def text(self, keys: Keys | None = None) -> str:
        """With `keys`, a convolution has their channels."""
        keywords = self.keywords
        if keys and "in_channels" in keywords:
            channels = channels_first_shape(tuple(keys["shape"]), keys["layout"])[1]
            fewer = {"in_channels": channels, "out_channels": keys["out_channels"]}
            keywords = keywords | fewer | {"groups": keys["groups"] if keys["groups"] > 1 else None}
        named = {key: _source(value) for key, value in keywords.items() if value is not None}
        x = ["x"] if self.callee.startswith("F.") else []
        return f"{self.callee}({arguments(*x, **named)})"


def _source(value: object) -> str:
    if isinstance(value, float) and not isfinite(value):
        return f"{'-' if value < 0 else ''}torch.{abs(value)}"
    return python_source(value)


class Op(NamedTuple):
    parts: re.Match[str]
    given: Given
    shape: Shape
    module: Module

    @property
    def rank(self) -> int:
        return int(self.parts["rank"])

    def per_axis(self, name: str, rank: int, default: int | None = None) -> Any:
        """One number if the axes agree, and None if that is the default or nothing is given."""
        cells = self.given.get(name)
        if not isinstance(cells, list):
            return None if cells == default else cells
        cells = cells[-rank:]  # A quantised 1-D convolution is packed as a 2-D one.
        if len(set(cells)) > 1:
            return tuple(cells)
        return cells[0] if cells and cells[0] != default else None


def _conv(op: Op) -> Written:
    given, weights = op.given, op.given["weight"].known_shape
    rank = op.rank if op.parts["rank"] else len(weights) - 2
    transposed, groups = (
        bool(op.parts["transposed"] or given.get("transposed")),
        given.get("groups", 1),
    )
    inputs, outputs = weights[1] * groups, weights[0]
    if transposed:
        inputs, outputs = outputs, inputs
    if (channels := op.shape[-rank - 1]) != inputs:
        takes = counted(inputs, "channel")
        raise CannotRun(f"its weights are for {takes}, and its input has {channels:,}")
    filter = weights[-rank:]
    keywords = {
        "in_channels": inputs,
        "out_channels": outputs,
        "kernel_size": filter if len(set(filter)) > 1 else filter[0],
        "stride": op.per_axis("stride", rank, 1),
        "padding": op.per_axis("padding", rank, 0),
        "output_padding": op.per_axis("output_padding", rank, 0) if transposed else None,
        "dilation": op.per_axis("dilation", rank, 1),
        "groups": groups if groups > 1 else None,
        "bias": False if given.get("bias") is None else None,
        "padding_mode": given.get("padding_mode"),
    }
    return Written(f"nn.Conv{'Transpose' if transposed else ''}{rank}d", keywords)


def _layer_or_function(op: Op, function: str) -> str:
    """Some converters have separate rules for the two."""
    name = op.module.class_name
    is_layer = op.module.is_torchs_own and name.lower() == function.replace("_", "")
    return f"nn.{name}" if is_layer else f"F.{function}"


def _pool(op: Op) -> Written:
    keywords = {
        "kernel_size": op.per_axis("kernel_size", op.rank),
        "stride": op.per_axis("stride", op.rank),
        "padding": op.per_axis("padding", op.rank, 0),
        "dilation": op.per_axis("dilation", op.rank, 1),
        "ceil_mode": op.given.get("ceil_mode") or None,
        "count_include_pad": None if op.given.get("count_include_pad", True) else False,
        "divisor_override": op.given.get("divisor_override"),
    }
    return Written(_layer_or_function(op, op.parts["function"]), keywords)


def _adaptive(op: Op) -> Written:
    size = op.per_axis("output_size", op.rank)
    return Written(_layer_or_function(op, op.parts["function"]), {"output_size": size})


def _resize(op: Op) -> Written:
    given, mode = op.given, op.parts["mode"]
    size, scale = given.get("output_size"), given.get("scale_factors")
    # The overloads that F.interpolate's leads to have the size, and each scale if one was given.
    if separate := [value for key, value in given.items() if key.startswith("scales") and value]:
        scaled = [floor(n * by) for n, by in zip(op.shape[2:], separate, strict=False)]
        if scaled != size:
            raise Unreadable("it is given a size, and scales that lead to another")
        size, scale = None, separate
    keywords = {
        "size": size and tuple(size),
        "scale_factor": scale and tuple(scale),
        "mode": _RESIZE_MODES.get(mode, mode),
        "align_corners": given.get("align_corners"),
        "antialias": bool(op.parts["antialias"]) or None,
    }
    return Written("F.interpolate", keywords)


def pad_cells(given: Given) -> list[int]:
    """The last axis comes first."""
    return list(given["pad"] if "pad" in given else given["padding"])


def _pad(op: Op) -> Written:
    mode = _PAD_MODES.get(op.parts["mode"]) or op.given.get("mode", "constant")
    keywords = {
        "pad": tuple(pad_cells(op.given)),
        "mode": None if mode == "constant" else mode,
        "value": op.given.get("value") or None,
    }
    return Written("F.pad", keywords)


Writer = Callable[[Op], Written]
_RANK = "(?P<rank>[123])d"
_WRITERS: dict[str, Writer] = {
    rf"(quantized\.)?conv(?P<transposed>_transpose)?{_RANK}(_add)?(_relu)?": _conv,
    r"_?convolution(_mode)?(?P<transposed>)(?P<rank>)": _conv,
    rf"(quantized[._])?(?P<function>(max|avg)_pool{_RANK})(_with_indices)?": _pool,
    rf"_?(?P<function>adaptive_(max|avg)_pool{_RANK})": _adaptive,
    rf"_?upsample_(?P<mode>[a-z_]+){_RANK}(?P<antialias>_aa)?": _resize,
    rf"(?P<mode>pad|{'|'.join(_PAD_MODES)})([123]d)?": _pad,
}


@cache
def _writer(op: str) -> tuple[Writer, re.Match[str]] | None:
    found = ((write, re.fullmatch(pattern, op)) for pattern, write in _WRITERS.items())
    return next(((write, parts) for write, parts in found if parts), None)


def has_a_call(op: str) -> bool:
    return _writer(op) is not None


def is_a_pad(op: str) -> bool:
    return (found := _writer(op)) is not None and found[0] is _pad


def call_for(op: str, given: Given, shape: Shape, module: Module) -> Written:
    found = _writer(op)
    assert found is not None
    return found[0](Op(found[1], given, shape, module))
