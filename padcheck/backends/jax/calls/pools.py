"""reduce_window, which is JAX's only pool."""

from __future__ import annotations

from math import inf

from padcheck.backends.call import require_covered
from padcheck.backends.calls.arguments import ANY_SIGN, inexpressible
from padcheck.backends.calls.arrays import Pairs, rows, with_padding
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.jax.calls.common import PAD_WORDS, Reducer, as_pasted, optional_cells
from padcheck.core.case import Case, Keys

_MAXIMUM: tuple[Keys, float, str] = {"op": "max_pool"}, -inf, "-jnp.inf"
_SUM: tuple[Keys, float, str] = {"op": "avg_pool", "divisor": 1}, 0.0, "0.0"
_REDUCTIONS = {"lax.max": _MAXIMUM, "jnp.maximum": _MAXIMUM, "lax.add": _SUM, "jnp.add": _SUM}


def _reduction(given: Given) -> Keys:
    reducer = given["computation"]
    if not isinstance(reducer, Reducer):
        raise given.wrong("computation", "lax.max or lax.add")
    if reducer.name not in _REDUCTIONS:
        reason = "padcheck's pools take a maximum or a sum"
        raise CallProblem(f"{reason}; check the window with lax.max or lax.add", "computation")
    keys, neutral, written = _REDUCTIONS[reducer.name]
    if given.number("init_value") != neutral:
        reason = "it joins every window, and padcheck can't express that"
        raise CallProblem(f"{reason}; with {reducer}, write {written}", "init_value")
    if type(given["init_value"]) is int:
        given.written["init_value"] = neutral  # It must have the input's type.
    return dict(keys)


def _reduce_window(given: Given) -> Meaning:
    keys, axes = _reduction(given), len(given.shape)
    if max(optional_cells(given, "base_dilation", axes)) > 1:
        raise inexpressible("base_dilation", "it puts gaps between the input's cells")
    filter = given.cells("window_dimensions", axes, lone=given.loose)
    stride = optional_cells(given, "window_strides", axes)
    dilation = optional_cells(given, "window_dilation", axes)
    pad: str | Pairs
    if isinstance(given["padding"], str):
        pad, pairs = given.word("padding", PAD_WORDS, any_case=True), [[0, 0]] * axes
    else:
        pad = pairs = rows(given, "padding", axes, 2, ANY_SIGN)
    windows = zip(filter, stride, pairs, strict=True)
    given.takes_any_axes([window != (1, 1, [0, 0]) for window in windows], channels_last=True)
    given.input("operand")
    spatial = [index for index, axis in enumerate(given.layout) if axis not in "NC"]
    keys["filter"] = given.spatial("window_dimensions", filter, 1)
    keys["stride"] = given.spatial("window_strides", stride, 1)
    keys["dilation"] = [dilation[index] for index in spatial]
    if not isinstance(pad, str):
        pad = given.spatial("padding", pad, [0, 0])
    is_primitive = given["computation"].name.startswith("lax.")

    def check(case: Case) -> None:
        reason = "JAX differentiates reduce_window backwards only with lax's own reducers"
        require_covered(is_primitive or not case.grad, reason)

    return Meaning(with_padding(keys, pad), as_pasted(given, check=check))


FUNCTIONS = {
    "lax.reduce_window": Function(
        "max_pool",
        "operand, init_value, computation, window_dimensions, window_strides=None, "
        "padding='VALID', base_dilation=None, window_dilation=None",
        _reduce_window,
    )
}
