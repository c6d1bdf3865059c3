"""MLX's Upsample. Its docs don't say where the samples lie, so that is taken from its source."""

from __future__ import annotations

from fractions import Fraction

from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.mlx.calls.common import LAYOUTS, layer_as_pasted
from padcheck.core.case import Keys

_MODES = {name: name for name in ("nearest", "linear", "cubic")}
_SHRINKING = "asymmetric", "floor"


def _nearest_rule(size: int, outputs: int) -> tuple[str, str] | None:
    """None where the axis has no tie, and is right by every half-pixel rule."""
    if outputs < size:
        return _SHRINKING
    # It rounds a tie to the even cell, and every tie of one axis lies on the same side of it.
    numerator = Fraction(size, outputs).numerator
    if numerator % 2:
        return None
    return "half_pixel", "round_down" if numerator % 4 else "round_up"


def _nearest(old: tuple[int, ...], new: list[int]) -> Keys:
    """One step for each rule that its axes follow."""
    found = list(map(_nearest_rule, old, new))
    usual = next((rule for rule in found if rule not in (None, _SHRINKING)), None)
    rules = {
        axis: rule or usual or ("half_pixel", "round_up")
        for axis, rule in enumerate(found)
        if old[axis] != new[axis] or list(old) == new
    }
    size, steps = list(old), []
    for rule in dict.fromkeys(rules.values()):
        size = [new[axis] if rules.get(axis) == rule else cells for axis, cells in enumerate(size)]
        keys = {"op": "resize", "method": "nearest", "size": size}
        steps.append(keys | {"coordinates": rule[0], "nearest": rule[1]})
    return steps[0] if len(steps) == 1 else {"steps": steps}


def _upsample(given: Given) -> Meaning:
    rank = given.takes(*LAYOUTS.values())
    mode, scales = given.word("mode", _MODES), given.numbers("scale_factor", rank)
    aligned, antialias = given.flag("align_corners"), given.flag("antialias")
    if not all(0 < scale < 2**31 for scale in scales):
        raise given.wrong("scale_factor", "numbers above 0")
    if antialias and (aligned or mode == "nearest"):
        other = "align_corners" if aligned else "the mode nearest"
        raise CallProblem(f"it can't go with {other}; remove one of them", "antialias")
    lengths = [scale * size for scale, size in zip(scales, given.size, strict=True)]
    size = [int(length) for length in lengths]
    if min(size) < 1:
        raise CallProblem("leaves no cells; raise it, or enlarge the input", "scale_factor")
    if mode == "nearest":
        return Meaning(_nearest(given.size, size), layer_as_pasted(given))
    keys: Keys = {"op": "resize", "method": mode}
    if aligned:
        keys |= {"size": size, "coordinates": "align_corners"}
    elif lengths == size:
        keys["size"] = size
    else:
        keys |= {"scale": scales, "coordinates": "half_pixel_symmetric"}
    if antialias:
        keys |= {"antialias": True, "exclude_outside": True}
        keys["cubic_a"] = -0.5 if mode == "cubic" else None
    return Meaning(keys, layer_as_pasted(given))


FUNCTIONS = {
    "mlx.nn.Upsample": Function(
        "resize",
        "scale_factor, mode='nearest', align_corners=False, antialias=False",
        _upsample,
        is_layer=True,
    )
}
