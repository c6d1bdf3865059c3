"""Which resize a black box may be, alone or with a crop. Each axis is fitted apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import ceil, floor
from typing import NamedTuple, get_args

import numpy as np

from padcheck.core.black_box import HIGH, LOW, BlackBox, Guess
from padcheck.core.case import Keys
from padcheck.core.coordinates import Coordinates
from padcheck.core.layer import Array
from padcheck.ops.resize.kernels import RADII
from padcheck.ops.resize.reference import FILTER_METHODS, NearestRule, ResizeAxis

NEAR_MISSES = 8
"""Those that get most cells right are offered too, since a named cause may explain the rest."""
MOST_SCALES = 6
MOST_COMPARED = 128
LONG_ENOUGH = 16
"""For the middle of a ramp to be clear of the edges."""
_RULES = {
    "half_pixel": 0,
    "asymmetric": 0.3,
    "align_corners": 0.4,
    "pytorch_half_pixel": 0.5,
    "half_pixel_symmetric": 0.6,
}
_COMMON_RULES = list(_RULES)[:3]
_UNUSUAL = dict.fromkeys(FILTER_METHODS, 0.8) | {"box": 0.6, "area": 0.35}


class Stretch(NamedTuple):
    """On one axis: `kept` cells from `first` on become `length`, of which `skipped` are cut."""

    first: int
    kept: int
    scale: Fraction
    length: int
    skipped: int = 0


def _settings(shrinks: bool, rules: Sequence[str]) -> Iterator[Keys]:
    yield {"method": "area"}
    for coordinates in rules:
        for rule in get_args(NearestRule):
            yield {"method": "nearest", "coordinates": coordinates, "nearest": rule}
        for method, antialias in product(RADII, (False, True)[: 1 + shrinks]):
            wide = antialias or RADII[method] > 1
            cubics = [{"cubic_a": a} for a in (-0.75, -0.5)] if method == "cubic" else [{}]
            for exclude, cubic in product((False, True)[: 1 + wide], cubics):
                keys = {"method": method, "coordinates": coordinates, "antialias": antialias}
                yield keys | {"exclude_outside": exclude} | cubic


def _oddness(keys: Keys) -> float:
    oddness = 1.5 + _UNUSUAL.get(keys["method"], 0) + _RULES.get(keys.get("coordinates", ""), 0)
    usual_rule = "floor" if keys.get("coordinates") == "asymmetric" else "round_up"
    oddness += 0.45 * (keys.get("nearest", usual_rule) != usual_rule)
    return float(oddness + 0.1 * keys.get("antialias", 0) + 0.1 * keys.get("exclude_outside", 0))


@cache
def _compared(outputs: int) -> Array:
    """Both ends of an axis, and some cells between, so that a long one costs no more."""
    between = np.random.default_rng(0).permutation(outputs)[:MOST_COMPARED]
    return np.unique([*between, *range(min(outputs, 8)), *range(outputs)[-8:]])


def _forward(keys: Keys, stretch: Stretch, outputs: int, rows: Array) -> Array:
    first, kept, scale, length, skipped = stretch
    axis, chosen = ResizeAxis(kept, scale, length=length, **keys), _compared(outputs) + skipped
    rows = rows[..., first : first + kept]
    if axis.method == "area":
        return axis.taps().read(rows, 2)[..., chosen]
    at = axis.samples()
    return axis.taps_at(Coordinates(at.whole[chosen], at.part[chosen])).read(rows, 2)


def _misfit(box: BlackBox, axis: int, keys: Keys, stretch: Stretch) -> float:
    outputs = box.size_out[axis]
    return box.misfit(axis, partial(_forward, keys, stretch, outputs), outputs=_compared(outputs))


def _with_cubic_a(box: BlackBox, keys: Keys, stretches: Sequence[Stretch]) -> Iterator[Keys]:
    """The weights are close to linear in cubic_a, so a few secant steps find it."""
    if keys.get("cubic_a") != -0.5 or box.rounds:
        return

    def errors(a: float) -> Array:
        parts = [
            _forward(keys | {"cubic_a": a}, each, box.size_out[axis], box.traces(axis)[0])
            - box.traces(axis)[1][..., _compared(box.size_out[axis])]
            for axis, each in enumerate(stretches)
        ]
        return np.concatenate(parts, axis=None)

    a = -0.5
    for _ in range(3):
        slope = (errors(a + 0.01) - errors(a)) / 0.01
        if not abs(slope).max() > 1e-3:
            return
        a = float(np.clip(a - slope @ errors(a) / (slope @ slope), -2, 0))
    if round(a, 3) not in (-0.5, -0.75):
        yield keys | {"cubic_a": round(a, 3)}


def _may_resize(box: BlackBox) -> bool:
    keeps_flat = np.allclose(box.gain, 1, atol=0.02) and not box.at_zero.any()
    return box.keeps_channels and keeps_flat and box.is_linear


def _ranked(
    box: BlackBox, stretches: Sequence[Stretch], rules: Sequence[str], near_misses: int = 0
) -> list[Keys]:
    usual = list(_settings(any(each.scale < 1 for each in stretches), rules))
    fitted = [new for keys in usual for new in _with_cubic_a(box, keys, stretches)]
    scored = [
        (sum(_misfit(box, axis, keys, each) for axis, each in enumerate(stretches)), keys)
        for keys in usual + fitted
    ]
    scored.sort(key=lambda each: (each[0], _oddness(each[1])))
    fits = [keys for misfit, keys in scored if not misfit]
    if not near_misses or fits:
        return fits
    # Area has causes that change most cells.
    return [keys for _, keys in scored[:near_misses]] + usual[:1]


def identify_resize(box: BlackBox) -> Iterator[Guess]:
    if not _may_resize(box):
        return
    sizes = zip(box.size_in, box.size_out, strict=True)
    stretches = [Stretch(0, old, Fraction(new, old), new) for old, new in sizes]
    rules = [*_COMMON_RULES, "pytorch_half_pixel"] if 1 in box.size_out else _COMMON_RULES
    for keys in _ranked(box, stretches, rules, NEAR_MISSES):
        yield Guess([{"op": "resize", "size": list(box.size_out), **keys}], _oddness(keys))


def _line(box: BlackBox, axis: int) -> tuple[float, float] | None:
    """Roughly where the samples start, and their step: a ramp gives each one's position."""
    size, outputs = box.size_in[axis], box.size_out[axis]
    if min(size, outputs) < 2:
        return None
    slope = (HIGH - LOW) / size
    places = (box.trace(axis, LOW + slope * np.arange(size)) - LOW) / slope
    inner = slice(outputs // 8, outputs - outputs // 8)
    step, start = np.polyfit(np.arange(outputs)[inner], places[inner], 1)
    return (float(start), float(step)) if step > 1 / (2 * outputs) else None


def _scales(box: BlackBox, axis: int, rounded: bool) -> list[Fraction]:
    """The simplest that give the output's size, and the one that the ramp suggests."""
    size, outputs = box.size_in[axis], box.size_out[axis]
    near = [
        Fraction(top, bottom)
        for bottom in (1, 2, 4, 10, 3, 8, 20, 100)
        for top in range(floor((outputs - 1) / size * bottom), ceil((outputs + 1) / size * bottom))
    ]
    if line := _line(box, axis):
        near.insert(0, Fraction(round(1000 / line[1]), 1000))
        near.insert(0, Fraction(round(100 / line[1]), 100))
    giving = [s for s in dict.fromkeys(near) if (round if rounded else floor)(size * s) == outputs]
    return sorted(giving[:MOST_SCALES], key=lambda scale: scale.denominator)


def _by_scale(box: BlackBox) -> Iterator[Guess]:
    """A scale that isn't the ratio of the sizes moves the samples."""
    for rounded in (False, True):
        choices = [_scales(box, axis, rounded) for axis in range(box.rank)]
        shrinks = any(scale < 1 for scales in choices for scale in scales)
        for keys in _settings(shrinks, [*_COMMON_RULES, "half_pixel_symmetric"]):
            fitting = []
            for axis, (old, new) in enumerate(zip(box.size_in, box.size_out, strict=True)):
                tried = (Stretch(0, old, scale, new) for scale in choices[axis])
                fitting.append([s.scale for s in tried if not _misfit(box, axis, keys, s)])
                if not fitting[-1]:
                    break
            else:
                shared = [s for s in fitting[0] if all(s in others for others in fitting)]
                for scales in [[s] * box.rank for s in shared[:2]] or [[f[0] for f in fitting]]:
                    step = {"op": "resize", "scale": list(map(float, scales)), **keys}
                    oddness = _oddness(keys) + 0.2 * rounded + scales[0].denominator / 1e3
                    yield Guess([step | {"round_size": rounded}], oddness)


def _around(*estimates: float) -> list[int]:
    return sorted({whole for each in estimates for whole in (floor(each), ceil(each))})


def _cropped(box: BlackBox, axis: int, crops_first: bool) -> list[Stretch]:
    """Those whose samples would lie near the ramp's line, by one rule or another."""
    size, outputs = box.size_in[axis], box.size_out[axis]
    whole = Stretch(0, size, Fraction(outputs, size), outputs)
    if (line := _line(box, axis)) is None:
        return [whole]
    start, step = line
    starts = (start, start - (step - 1) / 2, start + 0.5)
    if crops_first:
        lengths = _around(step * outputs, step * (outputs - 1) + 1)
        return [
            Stretch(first, kept, Fraction(outputs, kept), outputs)
            for first, kept in product(_around(*starts), lengths)
            if 0 <= first < first + kept <= size
        ]
    lengths = _around(size / step, (size - 1) / step + 1)
    return [
        Stretch(0, size, Fraction(length, size), length, skipped)
        for skipped, length in product(_around(*[each / step for each in starts]), lengths)
        if 0 <= skipped <= length - outputs
    ]


def _with_crop(box: BlackBox, crops_first: bool) -> Iterator[Guess]:
    choices = [_cropped(box, axis, crops_first) for axis in range(box.rank)]
    if not all(choices):
        return
    shrinks = any(each.scale < 1 for stretches in choices for each in stretches)
    for keys in _settings(shrinks, _COMMON_RULES):
        best, pairs = [], []
        for axis, stretches in enumerate(choices):
            misfit, each = min((_misfit(box, axis, keys, each), each) for each in stretches)
            # Rounding may tip the ties of nearest, and a named cause then says so.
            if misfit > (0.2 if keys["method"] == "nearest" else 0):
                break
            best.append(each)
            if crops_first:
                pairs.append([-each.first, each.first + each.kept - box.size_in[axis]])
            else:
                pairs.append([-each.skipped, each.skipped + box.size_out[axis] - each.length])
        else:
            if any(map(any, pairs)):
                resize = {"op": "resize", "size": [each.length for each in best], **keys}
                steps: list[Keys] = [{"op": "pad", "pad": pairs}, resize]
                yield Guess(steps if crops_first else steps[::-1], _oddness(keys) + 1)


def _stays_in_place(box: BlackBox) -> bool:
    """As a blur does, for which the search would be long and find nothing."""
    if box.size_in != box.size_out or min(box.size_in) < LONG_ENOUGH:
        return False
    lines = [_line(box, axis) for axis in range(box.rank)]
    return all(
        line and abs(line[1] - 1) < 0.2 / size
        for line, size in zip(lines, box.size_in, strict=True)
    )


def identify_resize_further(box: BlackBox) -> Iterator[Guess]:
    if _may_resize(box) and not _stays_in_place(box):
        yield from _by_scale(box)
        yield from _with_crop(box, crops_first=True)
        yield from _with_crop(box, crops_first=False)
