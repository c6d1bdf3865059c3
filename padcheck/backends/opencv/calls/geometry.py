"""OpenCV's functions that resize, pad and crop."""

from __future__ import annotations

from math import floor

import numpy as np

from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.opencv.calls.images import (
    as_pasted,
    border_mode,
    colour,
    flag,
    height_and_width,
    keeps_floats,
    take_image,
)
from padcheck.backends.opencv.flags import INTERPOLATIONS
from padcheck.core.case import Keys

_RULES: dict[str, Keys] = {
    name: {"method": method} if rule == "half_pixel" else {"method": method, "coordinates": rule}
    for method, by_rule in INTERPOLATIONS.items()
    for rule, name in by_rule.items()
}
_RULES["INTER_NEAREST"]["nearest"] = "floor"
_RULES["INTER_LINEAR_EXACT"] = _RULES["INTER_LINEAR"]


def resize(given: Given) -> Meaning:
    take_image(given, meant="interpolation")
    keys = {"op": "resize", **flag(given, "interpolation", _RULES)}
    scale = [given.number(name) if given.has(name) else 0 for name in ("fy", "fx")]
    is_exact_nearest = keys["method"] == "nearest" and "coordinates" not in keys
    if is_exact_nearest:
        given.settles_ties = "tie-rounding"  # The flag has one rule, so others fit only by chance.
    if given["dsize"] not in (None, (0, 0), [0, 0]):
        if any(scale):
            given.warnings.append("OpenCV ignores fx and fy where dsize is given.")
        return as_pasted(given, keys | {"size": height_and_width(given, "dsize")})
    for name, factor in zip(("fy", "fx"), scale, strict=True):
        if not factor > 0:
            raise CallProblem("without a dsize it needs fx and fy; give both, above 0", name)
    if is_exact_nearest and any(n * f % 1 for n, f in zip(given.size, scale, strict=True)):
        given.settles_ties = "scale-recomputed"  # This flag alone never looks at fx and fy.
    return as_pasted(given, keys | {"scale": scale, "round_size": True})


def border(given: Given) -> Meaning:
    take_image(given, meant="value")
    top, bottom, left, right = (given.count(side, 0) for side in ("top", "bottom", "left", "right"))
    keys: Keys = {"op": "pad", "pad": [[top, bottom], [left, right]], "mode": border_mode(given)}
    return as_pasted(given, keys | {"value": colour(given, "value", keys["mode"])})


def patch(given: Given) -> Meaning:
    """A crop that repeats the edge, and then blends neighbours if it starts between cells."""
    take_image(given, "image", "patch")
    if given.channels not in (1, 3):
        raise CallProblem("its docs allow only one or three channels; change the shape")
    keeps_floats(given, "patchType")
    centres = given.numbers("center", 2, lone=False)[::-1]
    lengths = height_and_width(given, "patchSize")
    pad, blends = [], []
    for size, length, centre in zip(given.size, lengths, centres, strict=True):
        if not 0 <= centre <= size - 1:
            raise CallProblem("its docs say that it must be inside the image; move it", "center")
        # The centre is a point of two float32 numbers.
        start = float(np.float32(centre) - np.float32((length - 1) / 2))
        first, part = floor(start), start % 1
        blend = [1 - part, part] if part else [1.0]
        pad.append([-first, first + length + len(blend) - 1 - size])
        blends.append(blend)
    crop = {"op": "pad", "pad": pad, "mode": "edge"}
    kernel = np.outer(blends[0], blends[1])
    if kernel.size == 1:
        return as_pasted(given, crop)
    blending = {
        "op": "conv",
        "filter": list(kernel.shape),
        "groups": given.channels,
        "out_channels": given.channels,
        "weights": kernel.ravel().tolist() * given.channels,
    }
    return as_pasted(given, {"steps": [crop, blending]})
