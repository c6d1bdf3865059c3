"""JAX's convolutions: those of lax, and those that follow NumPy and SciPy."""

from __future__ import annotations

import re
from functools import partial

from padcheck.backends.calls.arguments import ANY_SIGN, inexpressible
from padcheck.backends.calls.arrays import (
    Pairs,
    Window,
    crop_for_padding,
    general_conv,
    rows,
    signal_conv,
    spans,
    weights_of,
    with_crop,
)
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, refused
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.jax.calls.common import PAD_WORDS, as_pasted, optional_cells

_AXES = ("W", "HW", "DHW")
_CHANNELS_FIRST = [f"NC{axes}" for axes in _AXES]
_CHANNELS_LAST = [f"N{axes}C" for axes in _AXES]


def _take_input(given: Given, usual_layouts: list[str], usual_order: str) -> str:
    """Settles the layout from dimension_numbers, and returns the order of the weights' axes."""
    layouts, order = usual_layouts, usual_order
    if given.has("dimension_numbers"):
        layouts, order = _dimension_numbers(given)
    given.takes(*layouts)
    given.input("lhs")
    return order


def _dimension_numbers(given: Given) -> tuple[list[str], str]:
    name = "dimension_numbers"
    specs = given[name]
    wrong = given.wrong(name, "three strings of the same axes, as in ('NHWC', 'HWIO', 'NHWC')")
    if not isinstance(specs, list | tuple) or [type(spec) for spec in specs] != [str] * 3:
        raise wrong
    lhs, rhs, out = specs
    axes = re.sub("[NC]", "", lhs)
    for spec, others in ((lhs, "NC"), (rhs, "OI"), (out, "NC")):
        if sorted(spec) != sorted(axes + others) or len(set(spec)) < len(spec):
            raise wrong
    if not 1 <= len(axes) <= 3:
        raise CallProblem("padcheck checks one to three spatial axes", name)
    if out != lhs:
        raise inexpressible(name, "it gives the output another layout than the input's")
    if lhs not in (f"NC{axes}", f"N{axes}C"):
        raise inexpressible(name, "it puts N or C where no layout has them")
    if axes not in rhs:
        raise inexpressible(name, "it splits or reorders the filter's spatial axes")
    layouts = _CHANNELS_FIRST if lhs == f"NC{axes}" else _CHANNELS_LAST
    return [layouts[len(axes) - 1]], rhs.replace(axes, "*")


def _padding(given: Given, words: dict[str, str], any_case: bool) -> str | Pairs:
    if isinstance(given["padding"], str):
        return given.word("padding", words, any_case)
    return rows(given, "padding", given.rank, 2, ANY_SIGN)


def _conv(given: Given) -> Meaning:
    order = _take_input(given, _CHANNELS_FIRST, "OI*")
    if given.has("batch_group_count") and given.count("batch_group_count") > 1:
        raise inexpressible("batch_group_count", "it splits the batch among the filters")
    groups = given.count("feature_group_count") if "feature_group_count" in given.written else 1
    window = Window(
        given.cells("window_strides", given.rank, lone=given.loose),
        _padding(given, PAD_WORDS, any_case=True),
        optional_cells(given, "lhs_dilation", given.rank),
        optional_cells(given, "rhs_dilation", given.rank),
    )
    keys, place = general_conv(given, "rhs", order, groups, window, "lhs_dilation")
    return Meaning(keys, as_pasted(given, place))


def _conv_transpose(given: Given) -> Meaning:
    order = _take_input(given, _CHANNELS_LAST, "*IO")
    if flips := given.flag("transpose_kernel"):
        order = order.translate(str.maketrans("IO", "OI"))
    keys, place = weights_of(given, "rhs", order, 1, "conv_transpose", flips)
    keys["stride"] = given.cells("strides", given.rank, lone=given.loose)
    keys["dilation"] = optional_cells(given, "rhs_dilation", given.rank)
    pad = _padding(given, {"VALID": "valid", "SAME": "same"}, any_case=False)
    is_crop = given.flag("use_consistent_padding")
    if isinstance(pad, str):
        keys["pad"] = pad
        if pad == "valid":
            # Its docs promise the size of Keras's layer, which fills out the last stride.
            sizes = zip(keys["stride"], spans(keys), strict=True)
            keys["output_padding"] = [max(stride - span, 0) for stride, span in sizes]
    elif is_crop and not given.loose and list in map(type, given["padding"]):
        raise CallProblem("with use_consistent_padding each pair must be a tuple", "padding")
    else:
        keys = with_crop(keys, pad if is_crop else crop_for_padding(keys, pad))
    return Meaning(keys, as_pasted(given, place))


def _signal(layouts: tuple[str, ...], flips: bool, given: Given) -> Meaning:
    signal, filter = given.signature.names[:2]
    given.takes(*layouts)
    given.input(signal)
    if given.has("method"):
        given.word("method", {word: word for word in ("auto", "direct", "fft")})
    if given.has("boundary"):
        given.word("boundary", {"fill": "fill"})
    if given.has("fillvalue") and given.number("fillvalue"):
        raise given.wrong("fillvalue", "only 0")
    # Like SciPy's, correlate2d alone centres an even filter on its earlier middle cell.
    extra_first = not given.callee.endswith("correlate2d")
    keys, place = signal_conv(given, filter, flips, extra_first)
    return Meaning(keys, as_pasted(given, place))


def _signal_function(parameters: str, layouts: tuple[str, ...], flips: bool) -> Function:
    op = "conv_transpose" if flips else "conv"
    return Function(op, parameters, partial(_signal, layouts, flips), owns_name=False)


_TYPES = "precision=None, preferred_element_type=None"
_CONV = "lhs, rhs, window_strides, padding"
_ANY_RANK = "in1, in2, mode='full', method='auto', precision=None"
_IMAGES = "in1, in2, mode='full', boundary='fill', fillvalue=0, precision=None"
FUNCTIONS = {
    "lax.conv": Function("conv", f"{_CONV}, {_TYPES}", _conv),
    "lax.conv_with_general_padding": Function(
        "conv", f"{_CONV}, lhs_dilation, rhs_dilation, {_TYPES}", _conv
    ),
    "lax.conv_general_dilated": Function(
        "conv",
        f"{_CONV}, lhs_dilation=None, rhs_dilation=None, dimension_numbers=None, "
        f"feature_group_count=1, batch_group_count=1, {_TYPES}, out_sharding=None",
        _conv,
    ),
    "lax.conv_transpose": Function(
        "conv_transpose",
        "lhs, rhs, strides, padding, rhs_dilation=None, dimension_numbers=None, "
        f"transpose_kernel=False, {_TYPES}, use_consistent_padding=False",
        _conv_transpose,
    ),
    "jnp.convolve": _signal_function(f"a, v, mode='full', *, {_TYPES}", ("W",), True),
    "jnp.correlate": _signal_function(f"a, v, mode='valid', *, {_TYPES}", ("W",), False),
    "jax.scipy.signal.convolve": _signal_function(_ANY_RANK, _AXES, True),
    "jax.scipy.signal.correlate": _signal_function(_ANY_RANK, _AXES, False),
    "jax.scipy.signal.convolve2d": _signal_function(_IMAGES, ("HW",), True),
    "jax.scipy.signal.correlate2d": _signal_function(_IMAGES, ("HW",), False),
    "jax.scipy.signal.fftconvolve": _signal_function(
        "in1, in2, mode='full', axes=None", _AXES, True
    ),
    "lax.conv_general_dilated_local": refused("each window has weights of its own"),
    "lax.conv_general_dilated_patches": refused("it lists each window's cells, and sums none"),
}
