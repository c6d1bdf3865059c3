"""PyTorch's interpolate, and the functions and layers that call it."""

from __future__ import annotations

from functools import partial

from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.torch.calls.common import as_pasted, is_layer, take_input, warn_if_printed
from padcheck.core.case import Keys
from padcheck.core.text import counted

_METHODS = {
    "nearest": "nearest",
    "nearest-exact": "nearest-exact",
    "linear": "linear",
    "bilinear": "linear",
    "trilinear": "linear",
    "bicubic": "cubic",
    "lanczos": "lanczos3",
    "area": "area",
}
_RANKS = {"linear": 1, "bilinear": 2, "trilinear": 3, "bicubic": 2, "lanczos": 2}
_SIZED = "size=None, scale_factor=None"
_MODE = f"{_SIZED}, mode='nearest', align_corners=None"


def _optional_flag(given: Given, name: str) -> bool:
    return given.has(name) and given.flag(name)


def _size(given: Given, recomputed: bool) -> Keys:
    """With `recomputed`, the scale gives only the size, and the samples are placed by that."""
    if given.has("size") == given.has("scale_factor"):
        raise CallProblem("it takes one of size and scale_factor", "size")
    if given.has("size"):
        if _optional_flag(given, "recompute_scale_factor"):
            raise CallProblem("is only for scale_factor; remove it", "recompute_scale_factor")
        return {"size": given.cells("size", given.rank)}
    scale = given.numbers("scale_factor", given.rank)
    if not all(0 < factor < 2**31 for factor in scale):
        raise given.wrong("scale_factor", "numbers above 0")
    if _optional_flag(given, "recompute_scale_factor") or recomputed:
        return {"size": [int(n * factor) for n, factor in zip(given.size, scale, strict=True)]}
    axes = zip(given.size, scale, strict=True)
    if any(int(n * factor) in (n, 2 * n) and factor % 1 for n, factor in axes):
        # Its shortcuts for these two sizes ignore the scale, and other causes fit that by chance.
        given.settles_ties = "scale-recomputed"
    return {"scale": scale}


def _rules(given: Given, method: str, corners: bool) -> Keys:
    antialias = _optional_flag(given, "antialias")
    if method in ("nearest", "nearest-exact", "area"):
        for name, is_set in (
            ("align_corners", given.has("align_corners")),
            ("antialias", antialias),
        ):
            if is_set and not given.loose:
                raise CallProblem(f"the mode {method} doesn't take it; remove it", name)
    elif not given.loose and antialias and given.rank != 2:
        raise CallProblem("is only for images; remove it, or give the input H and W", "antialias")
    if method == "area":
        return {"op": "adaptive_avg_pool"}
    keys: Keys = {"op": "resize", "method": method.removesuffix("-exact")}
    if corners:
        keys["coordinates"] = "align_corners"
    if method == "nearest":
        return {"coordinates": "asymmetric", "nearest": "floor"} | keys
    if method == "lanczos3" and (corners or not antialias):
        raise CallProblem("lanczos needs antialias=True, and no align_corners", "mode")
    if antialias:
        # The docs promise Pillow's result, and these are Pillow's rules.
        keys |= {"antialias": True, "exclude_outside": True}
        keys["cubic_a"] = -0.5 if method == "cubic" else None
    return keys


def _interpolate(given: Given) -> Meaning:
    rank = take_input(given, "NCW", "NCHW", "NCDHW")
    method = given.word("mode", _METHODS)
    if not given.loose and _RANKS.get(mode := given["mode"], rank) != rank:
        its = f"{mode} is for {counted(_RANKS[mode], 'spatial axis', 'spatial axes')}"
        raise CallProblem(f"{its}, but the input has {rank}; change it, or the shape", "mode")
    corners = _optional_flag(given, "align_corners")
    keys = _size(given, recomputed=corners or method == "area") | _rules(given, method, corners)
    if is_layer(given):
        _warn_of_the_hidden(given, keys)
    return Meaning(keys, as_pasted(given))


def _warn_of_the_hidden(given: Given, keys: Keys) -> None:
    """Only of the arguments that could change this result."""
    hidden = ["align_corners"] if given["mode"] in _RANKS else []
    scale = keys.get("scale", [1] * given.rank)
    if any(cells * factor % 1 for cells, factor in zip(given.size, scale, strict=True)):
        hidden.append("recompute_scale_factor")
    for sized_by in ("size", "scale_factor") if hidden else ():
        warn_if_printed(given, {sized_by, "mode"}, " or ".join(hidden))


def _in_one_mode(method: str, given: Given) -> Meaning:
    corners = method == "linear"
    take_input(given, *(["NCHW"] if corners else ["NCW", "NCHW", "NCDHW"]))
    return Meaning(_size(given, corners) | _rules(given, method, corners), as_pasted(given))


_NEAREST, _BILINEAR = partial(_in_one_mode, "nearest"), partial(_in_one_mode, "linear")
_RECOMPUTED = f"{_MODE}, recompute_scale_factor=None"
FUNCTIONS = {
    "F.interpolate": Function("resize", f"input, {_RECOMPUTED}, antialias=False", _interpolate),
    "F.upsample": Function("resize", f"input, {_MODE}", _interpolate),
    "F.upsample_nearest": Function("resize", f"input, {_SIZED}", _NEAREST),
    "F.upsample_bilinear": Function("resize", f"input, {_SIZED}", _BILINEAR),
    "torch.nn.Upsample": Function("resize", _RECOMPUTED, _interpolate, is_layer=True),
    "torch.nn.UpsamplingNearest2d": Function("resize", _SIZED, _NEAREST, is_layer=True),
    "torch.nn.UpsamplingBilinear2d": Function("resize", _SIZED, _BILINEAR, is_layer=True),
}
