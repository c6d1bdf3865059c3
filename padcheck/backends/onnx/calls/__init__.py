"""Reads one ONNX node, written as onnx.OpType(...) with its attributes and constant inputs."""

from __future__ import annotations

from padcheck.backends.calls.reader import Reader, refused
from padcheck.backends.onnx.calls import pads, resizes, windows
from padcheck.backends.onnx.opsets import FRAMEWORK

_REFUSED = {
    "QLinearConv": "it computes in integers; onnx.Conv with its attributes has the same windows",
    "ConvInteger": "it computes in integers; onnx.Conv with its attributes has the same windows",
    "DeformConv": "a second tensor moves each cell of its windows",
    "CausalConvWithState": "it carries a state from one call to the next",
    "RoiAlign": "it pools several samples for each cell of each region",
    "MaxRoiPool": "it pools over regions that a second tensor gives",
    "GridSample": "it samples wherever a grid says",
    "AffineGrid": "it makes a grid of positions, and reads no image",
    "Col2Im": "it folds columns of patches into an image",
    "DepthToSpace": "it moves cells from channels to spatial axes",
    "SpaceToDepth": "it moves cells from spatial axes to channels",
}
_FUNCTIONS = windows.FUNCTIONS | resizes.FUNCTIONS | pads.FUNCTIONS
_FUNCTIONS |= {name: refused(reason) for name, reason in _REFUSED.items()}

READER = Reader(
    framework=FRAMEWORK,
    prefixes={"onnx.": "onnx."},
    functions={f"onnx.{name}": function for name, function in _FUNCTIONS.items()},
)
