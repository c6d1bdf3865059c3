"""Which rules make two models' resizes differ."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from padcheck.core.case import Keys
from padcheck.core.compound import Compound, Contrast, agree
from padcheck.core.text import shape_text
from padcheck.ops.resize.case import ResizeCase

_TARGET = ("size", "scale", "keep_aspect", "round_size")
_RULES = {
    "method": ("other-filter", "A's method is {} and B's is {}"),
    "coordinates": ("coordinate-rule", "A places its samples by {} and B by {}"),
    "nearest": ("nearest-rule", "A picks the nearest cell by {} and B by {}"),
    "antialias": ("antialias-differs", "antialiasing is {} in A and {} in B"),
    "cubic_a": ("cubic-kernel", "A's cubic coefficient is {} and B's is {}"),
    "exclude_outside": ("edge-weights", "leaving out cells past the edge is {} in A and {} in B"),
}


def resize_contrasts(
    a: Compound, b: Compound, ours: ResizeCase, theirs: ResizeCase
) -> Iterator[Contrast]:
    """Names the fewest rules that B needs from A, since one that changes no cell is no cause."""
    own, other = ours.field_values(), theirs.field_values()
    groups: list[tuple[str, ...]] = [(key,) for key in _RULES] + [_TARGET]
    differing = [group for group in groups if any(own[key] != other[key] for key in group)]
    for group in _needed(a, b, own, differing):
        if group != _TARGET:
            (key,) = group
            cause, sentence = _RULES[key]
            said = sentence.format(_word(own[key]), _word(other[key]))
            axis, where = _farthest_apart(ours, theirs) if key == "coordinates" else (0, "")
            yield Contrast(cause, said + where, axis)
        elif ours.y_shape != theirs.y_shape:
            sizes = [shape_text(each.y_shape[2:]) for each in (ours, theirs)]
            yield Contrast("size-differs", "A resizes to {} and B to {}".format(*sizes))
        else:
            said = f"A places its samples by {_ratio(ours)}, and B by {_ratio(theirs)}"
            yield Contrast("scale-recomputed", said)


def _needed(
    a: Compound, b: Compound, own: Keys, differing: list[tuple[str, ...]]
) -> tuple[tuple[str, ...], ...]:
    """Empty if no change of rules is enough."""
    for count in range(1, len(differing) + 1):
        for chosen in combinations(differing, count):
            mended = b.at(b.size, **{key: own[key] for group in chosen for key in group})
            if mended and agree([a], [mended], never_negative=False):
                return chosen
    return ()


def _farthest_apart(a: ResizeCase, b: ResizeCase) -> tuple[int, str]:
    """The axis on which two samples lie farthest apart, and a clause that says where they do."""
    samples = []
    for axis, (own, other) in enumerate(zip(a.axes, b.axes, strict=True)):
        for cell in (0, min(own.outputs, other.outputs) - 1):
            ours, theirs = (start + cell * step for start, step in (own.line(), other.line()))
            samples.append((abs(ours - theirs), axis, cell, float(ours), float(theirs)))
    gap, axis, cell, at_a, at_b = max(samples, key=lambda sample: sample[0])
    where = (
        f", so on {a.axis_names[axis]} output {cell} is read at {at_a:.6g} in A and {at_b:.6g} in B"
    )
    return axis, where if gap else ""


def _word(value: object) -> object:
    return {True: "on", False: "off"}[value] if isinstance(value, bool) else value


def _ratio(resize: ResizeCase) -> str:
    if resize.scale is None:
        return "the ratio of the sizes"
    return f"the scale {'×'.join(f'{scale:g}' for scale in dict.fromkeys(resize.scale))}"
