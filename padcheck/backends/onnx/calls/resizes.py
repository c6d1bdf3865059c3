"""ONNX's Resize, and Upsample, which it replaced."""

from __future__ import annotations

from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.onnx.calls.integers import OF_A_COPY
from padcheck.backends.onnx.calls.pasted import ALWAYS, PastedNode, Span
from padcheck.backends.onnx.graph import floats, integers
from padcheck.backends.onnx.model.nodes import READERS
from padcheck.backends.onnx.opsets import LAST_WITH_UPSAMPLE

_FROM_11, _FROM_18 = Span(11), Span(18)
_EARLY_MODES = {"nearest": ALWAYS, "linear": ALWAYS}
_WORDS = {
    "mode": _EARLY_MODES | {"cubic": _FROM_11},
    "coordinate_transformation_mode": {
        **dict.fromkeys(["half_pixel", "pytorch_half_pixel", "align_corners"], _FROM_11),
        **dict.fromkeys(["asymmetric", "tf_crop_and_resize"], _FROM_11),
        "half_pixel_symmetric": Span(19),
        "tf_half_pixel_for_nn": Span(11, 12),
    },
    "nearest_mode": dict.fromkeys(
        ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"], _FROM_11
    ),
    "keep_aspect_ratio_policy": dict.fromkeys(["stretch", "not_larger", "not_smaller"], _FROM_18),
}


def _scales(pasted: PastedNode, count: int) -> list[float]:
    scales = pasted.numbers("scales", count)
    if not all(2**-31 < scale < 2**31 for scale in scales):
        raise pasted.given.wrong("scales", "numbers above 0")
    return scales


def _has_cells(pasted: PastedNode, name: str, span: Span) -> bool:
    """An empty input counts as left out, and is passed on."""
    if pasted.has(name, span) and pasted.given[name] in ([], ()):
        pasted.constants[name] = integers([]) if name == "sizes" else floats([])
    return pasted.has(name, span) and name not in pasted.constants


def _resize(given: Given) -> Meaning:
    pasted = PastedNode(given, Span(10), "X roi scales sizes")
    if pasted.before(11):
        pasted.inputs = ["X", "scales"]
    for name, words in _WORDS.items():
        pasted.word(name, words)
    pasted.flag("exclude_outside", _FROM_11)
    pasted.flag("antialias", _FROM_18)
    for name in ("cubic_coeff_a", "extrapolation_value"):
        if pasted.has(name, _FROM_11):
            pasted.attributes[name] = pasted.number(name)
    if axes := pasted.axes(_FROM_18):
        pasted.attributes["axes"] = axes
    count = len(axes or given.shape)
    if _has_cells(pasted, "roi", _FROM_11):
        pasted.constants["roi"] = floats(pasted.numbers("roi", 2 * count))
    is_sized = _has_cells(pasted, "sizes", _FROM_11)
    if is_sized == _has_cells(pasted, "scales", ALWAYS):
        raise CallProblem("it takes one of scales and sizes", "sizes")
    if is_sized:
        pasted.constants["sizes"] = integers(given.cells("sizes", count, lone=False))
    else:
        pasted.constants["scales"] = floats(_scales(pasted, count))
    return Meaning(pasted.meaning(READERS["Resize"]), pasted.speller())


def _upsample(given: Given) -> Meaning:
    pasted = PastedNode(given, Span(last=LAST_WITH_UPSAMPLE), "X scales")
    pasted.word("mode", _EARLY_MODES)
    if min(scales := _scales(pasted, len(given.shape))) < 1:
        raise given.wrong("scales", "numbers from 1 up")
    if pasted.before(9):
        pasted.attributes["scales"] = scales
    else:
        pasted.constants["scales"] = floats(scales)
    return Meaning(pasted.meaning(READERS["Upsample"]), pasted.speller())


_OTHERS = ("cubic_coeff_a", "exclude_outside", "extrapolation_value", "antialias", "axes", "opset")
_ATTRIBUTES = ", ".join(f"{name}=None" for name in (*_WORDS, *_OTHERS))
FUNCTIONS = {
    "Resize": Function(
        "resize",
        f"X=None, roi=None, scales=None, sizes=None, *, {_ATTRIBUTES}, {OF_A_COPY}",
        _resize,
    ),
    "Upsample": Function(
        "resize", "X=None, scales=None, *, mode=None, opset=None", _upsample, owns_name=False
    ),
}
