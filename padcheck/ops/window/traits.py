"""Facts about a case that conditions are worded from. A case's traits are the bits of an int."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, get_args

from padcheck.core.case import Case
from padcheck.core.windows import Axis, ceil_div, same_total
from padcheck.ops.conv.case import Convolution
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pad.reference import PadMode
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.resize.reference import CoordinateRule, Method, NearestRule
from padcheck.ops.unpool.causes import guessed_size
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.variations import room

WORDS: list[tuple[str, str]] = []
"""For each bit, the trait and its absence. Where two say the same, the earlier is preferred."""


def _trait(words: str, absent: str = "") -> int:
    WORDS.append((words, absent or f"not {words}"))
    return 1 << (len(WORDS) - 1)


def _one_of(key: str, values: tuple[Any, ...]) -> dict[Any, int]:
    return {value: _trait(f"{key} {value}", f"{key} not {value}") for value in values}


_RANK = _one_of("rank", (1, 2, 3))
_NO_OUTPUT = _trait("no output", "has an output")
_PAD = _one_of("pad", ("same", "same_lower", "valid"))
_SAME = _trait("pad same or same_lower", "pad valid or in numbers")
_NUMBERS = _trait("pad in numbers", "pad in words")
_FLAGS = {key: _trait(key, f"no {key}") for key in ("ceil", "count_pad", "pass_size")}
_METHOD = _one_of("method", get_args(Method))
_COORDINATES = _one_of("coordinates", get_args(CoordinateRule))
_NEAREST = _one_of("nearest", get_args(NearestRule))
_MODE = _one_of("mode", get_args(PadMode))
_ANTIALIAS = _trait("antialias", "no antialias")
_EXCLUDE = _trait("exclude_outside", "no exclude_outside")
_CUBIC_A = _trait("cubic_a -0.5", "cubic_a not -0.5")
_SCALE = _trait("scale given", "size given")


def _total(axis: Axis) -> int:
    return same_total(axis.size, axis.span, axis.stride)


def _has_empty_window(axis: Axis) -> bool:
    return axis.windows > 0 and axis.size > 0 and not axis.coverage(0, axis.size).all()


AxisTests = list[tuple[int, Callable[[Axis], bool]]]
# These hold for a case if they hold on any one of its axes.
_ON_AN_AXIS: AxisTests = [
    (_trait("stride > filter", "stride <= filter"), lambda a: a.stride > a.filter),
    (_trait("stride > dilated filter", "stride <= dilated filter"), lambda a: a.stride > a.span),
    (_trait("stride > 1", "stride 1"), lambda a: a.stride > 1),
    (_trait("filter > 1", "filter 1"), lambda a: a.filter > 1),
    (_DILATED := _trait("dilation > 1", "dilation 1"), lambda a: a.dilation > 1),
    (
        _SPREAD := _trait("filter > 1 with dilation > 1", "no dilated filter"),
        lambda a: a.span > a.filter,
    ),
    (_trait("padded", "no padding"), lambda a: a.before > 0 or a.after > 0),
    (_trait("uneven padding", "even padding"), lambda a: a.before != a.after),
    (
        _WIDE := _trait("padding >= filter", "padding < filter"),
        lambda a: max(a.before, a.after) >= a.filter,
    ),
    (_SHORT := _trait("size < window", "size >= window"), lambda a: a.size < a.span),
    (_trait("size > 8", "size <= 8"), lambda a: a.size > 8),
    (
        _EMPTY := _trait("a window wholly in padding", "no window wholly in padding"),
        _has_empty_window,
    ),
    (
        _trait("window overruns by less than the stride", "window doesn't just overrun"),
        lambda a: -a.stride < room(a) < 0,
    ),
    (
        _UNEVEN := _trait("last window doesn't end at the edge", "last window ends at the edge"),
        lambda a: guessed_size(a) != a.size,
    ),
    (_trait("a partial last window", "only whole windows"), lambda a: guessed_size(a) > a.size),
]
_WITH_SAME: AxisTests = [
    (
        _NEGATIVE := _trait("same needs total padding < 0", "no total padding < 0"),
        lambda a: _total(a) < 0,
    ),
    (_trait("same needs total padding < -1", "no total padding < -1"), lambda a: _total(a) < -1),
    (_trait("same needs total padding < -2", "no total padding < -2"), lambda a: _total(a) < -2),
]
_OUTSIDE = _trait("rounding up adds a window past the input", "no window past the input")
_ODD_NORM = _trait("odd p", "even p")
_EXTRA = _trait("output_padding > 0", "no output_padding")
_AXES_DIFFER = _trait("axes differ in window or stride", "axes have the same window and stride")
_SHRINKS, _GROWS = _trait("shrinks", "doesn't shrink"), _trait("enlarges", "doesn't enlarge")
_TO_ONE = _trait("an axis shrinks to 1", "no axis shrinks to 1")
_PAD_REACHES = _trait("pad >= size", "pad < size")
_WHOLE_IMAGE = _trait("box is the whole image", "box isn't the whole image")
_GROUPS, _DEPTHWISE = _trait("groups > 1", "groups 1"), _trait("depthwise")
_CHANNELS, _BATCH = _trait("channels > 1", "one channel"), _trait("batch > 1", "batch 1")
_VECTOR = _trait("channels a multiple of 8", "channels not a multiple of 8")
_LAST, _BIAS = _trait("channels-last"), _trait("bias", "no bias")
_OWN_DATA = _trait("all-negative data", "data of both signs")
_INFINITE = _trait("data is -inf", "finite data")

REFUSAL_TRAITS = _NO_OUTPUT | _SAME | _DILATED | _SPREAD | _WIDE | _SHORT | _EMPTY | _UNEVEN
REFUSAL_TRAITS |= _NEGATIVE | _FLAGS["pass_size"] | _EXTRA | _ANTIALIAS | _PAD_REACHES | _GROUPS
REFUSAL_TRAITS |= sum([*_METHOD.values(), *_MODE.values(), *_RANK.values()])
"""The traits that tend to decide how a runtime fails. They steer effort, not verdicts."""


@lru_cache(maxsize=16384)
def _axis_traits(axis: Axis, same: bool) -> int:
    traits = sum(bit for bit, holds in _ON_AN_AXIS + _WITH_SAME * same if holds(axis))
    outside = ceil_div(room(axis), axis.stride) * axis.stride >= axis.size + axis.before
    return traits | _OUTSIDE * (outside and not same)


def traits_of(case: Case) -> int:
    batch, channels, *size = case.x_shape
    traits = _RANK[len(size)] | _NO_OUTPUT * (not case.has_output) | _LAST * case.channels_last
    traits |= _BATCH * (batch > 1) | _CHANNELS * (channels > 1) | _VECTOR * (channels % 8 == 0)
    if case.input:
        traits |= _OWN_DATA | _INFINITE * (case.input[0] == float("-inf"))
    if isinstance(case, Windowed):
        return traits | _window_traits(case)
    if isinstance(case, PadCase):
        reaches = any(max(pair) >= n for pair, n in zip(case.pad, size, strict=True))
        return traits | _MODE[case.mode] | _PAD_REACHES * reaches
    for old, new in zip(size, case.y_shape[2:], strict=True):
        traits |= _SHRINKS * (new < old) | _GROWS * (new > old) | _TO_ONE * (new == 1 < old)
    if isinstance(case, CropAndResizeCase):
        traits |= _METHOD[case.method] | _WHOLE_IMAGE * (case.boxes == ((0, 0, 1, 1),))
    elif isinstance(case, ResizeCase):
        traits |= _METHOD[case.method] | _COORDINATES[case.coordinates] | _NEAREST[case.nearest]
        traits |= _ANTIALIAS * case.antialias | _EXCLUDE * case.exclude_outside
        traits |= _CUBIC_A * (case.cubic_a == -0.5) | _SCALE * (case.scale is not None)
    return traits


def _window_traits(case: Windowed) -> int:
    same, keys, first = case.is_same, case.__dict__, case.axes[0]
    traits = (_PAD[case.pad] if isinstance(case.pad, str) else _NUMBERS) | _SAME * same
    for axis in case.axes:
        traits |= _axis_traits(axis, same)
        traits |= _AXES_DIFFER * (axis[1:4] != first[1:4])
    for key, bit in _FLAGS.items():
        traits |= bit * keys.get(key, False)
    traits |= _ODD_NORM * bool(keys.get("p", 0) % 2)
    if keys.get("groups"):
        assert isinstance(case, Convolution)
        traits |= _GROUPS * (case.groups > 1) | _DEPTHWISE * case.is_depthwise
        traits |= _BIAS * (case.bias is not None) | _EXTRA * any(keys.get("output_padding", ()))
    return traits
