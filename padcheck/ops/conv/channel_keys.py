"""Frameworks' ways to give a convolution's channels, restated as the case's own keys."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from padcheck.core.case import Keys
from padcheck.core.fields import counts_in
from padcheck.core.layout import spatial_axes
from padcheck.core.layout_words import layout_if_sound
from padcheck.core.limits import KeyProblem
from padcheck.core.text import counted, quoted

CHANNEL_KEYS = ("filters", "in_channels")


def with_channels_restated(written: Mapping[str, Any], transposed: bool) -> Keys:
    """`filters` is Keras's number of them, or TensorFlow's shape of them, as `filter` may be."""
    keys = dict(written)
    filters, inputs = keys.pop("filters", None), keys.pop("in_channels", None)
    shape = keys.get("shape")
    layout = layout_if_sound(keys.get("layout"), shape)
    lengths = counts_in(shape)
    if not (layout and lengths):
        return keys  # Their own problems are reported.
    channels = lengths[layout.index("C")] if "C" in layout else 1
    if inputs is not None and counts_in(inputs) != [channels]:
        has = f"the input, as {layout}, has {counted(channels, 'channel')}"
        raise KeyProblem("in_channels", f"is {_shown(inputs)}, but {has}; change it, or the shape")
    whole = len(spatial_axes(layout)) + 2
    if filters is not None and not isinstance(filters, list | tuple):
        if not counts_in(filters):
            raise KeyProblem("filters", f"got {quoted(filters)}; write how many there are")
        _settle(keys, "filters", out_channels=counts_in(filters)[0])
    elif filters is not None:
        if len(counts_in(filters)) != whole:
            forms = f"their number, or their shape in {whole} numbers as TensorFlow has it"
            raise KeyProblem("filters", f"write {forms}; their values go under weights")
        if "filter" in keys:
            raise KeyProblem("filters", "the filter's size is given too; keep one of them")
        _take_shape(keys, "filters", counts_in(filters), layout, channels, transposed)
    elif len(counts_in(keys.get("filter"))) == whole:
        _take_shape(keys, "filter", counts_in(keys["filter"]), layout, channels, transposed)
    return keys


def _take_shape(
    keys: Keys, key: str, shape: list[int], layout: str, channels: int, transposed: bool
) -> None:
    *filter, inputs, outputs = shape
    if transposed:
        inputs, outputs = outputs, inputs

    def fits(inputs: int) -> bool:
        return inputs == channels if transposed else channels % inputs == 0

    by_parts = "give filter and out_channels apart"
    order = "[*filter, out, in]" if transposed else "[*filter, in, out]"
    if not fits(inputs):
        taken = f"read as TensorFlow's {order}, it is for {counted(inputs, 'input channel')}"
        raise KeyProblem(key, f"{taken}, but the input has {channels:,}; {by_parts}")
    in_torchs_order = fits(shape[0 if transposed else 1]) and len(set(shape)) > 1
    if in_torchs_order and layout.lstrip("N").startswith("C"):
        raise KeyProblem(key, f"fits both TensorFlow's {order} and PyTorch's order; {by_parts}")
    keys["filter"] = filter
    if transposed:
        (groups,) = counts_in(keys.get("groups"))[:1] or [1]
        _settle(keys, key, out_channels=outputs * groups)
    else:
        _settle(keys, key, out_channels=outputs, groups=channels // inputs)


def _settle(keys: Keys, source: str, **meant: int) -> None:
    for key, value in meant.items():
        if key in keys and counts_in(keys[key]) != [value]:
            clash = f"it means {key}: {value}, but that is {_shown(keys[key])}"
            raise KeyProblem(source, f"{clash}; keep one of them")
        keys[key] = value


def _shown(value: object) -> str:
    return quoted(value).strip("'")
