"""Reads one ONNX node, written as onnx.OpType(...) with its attributes and constant inputs."""

from __future__ import annotations

from padcheck.backends.calls.reader import Reader, refused
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.calls.syntax import CallProblem, Invocation, Name
from padcheck.backends.onnx.calls import pads, resizes, windows
from padcheck.backends.onnx.opsets import FRAMEWORK

_REFUSED = {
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
_FUNCTIONS = {
    name: function._replace(parameters=f"{function.parameters}, dynamic_axes=None")
    for name, function in (windows.FUNCTIONS | resizes.FUNCTIONS | pads.FUNCTIONS).items()
}
_FUNCTIONS |= {name: refused(reason) for name, reason in _REFUSED.items()}
_TENSORS = ("X", "W", "B", "I", "data", "input_data")


def _with_its_inputs(invocation: Invocation, bare: bool) -> Invocation:
    """make_node only names a constant input, so its values must be among the keywords."""
    op_type, inputs = invocation.callee.removeprefix("onnx."), invocation.node_inputs
    if inputs is None or not _FUNCTIONS[op_type].op:
        return invocation
    names, keywords = signature_of(_FUNCTIONS[op_type].parameters).positional, invocation.keywords
    if len(inputs) > len(names):
        raise CallProblem(f"it takes only {', '.join(names)}; remove the others", "inputs")
    if op_type == "Resize" and len(inputs) == 2:
        if keywords.get("opset") != 10:
            raise CallProblem("only opset 10's Resize takes two; add opset=10", "inputs")
        names = ("X", "scales")
    used = [name for name, each in zip(names, inputs, strict=False) if each]
    if unknown := [name for name in used if name not in _TENSORS and name not in keywords]:
        remedy = f"add {', '.join(f'{name}=...' for name in unknown)} to the call, with the values"
        raise CallProblem(f"the node only names its {' and '.join(unknown)}; {remedy}")
    tensors = {name: Name(name) for name in used if name in _TENSORS}
    return invocation._replace(keywords={**tensors, **keywords})


READER = Reader(
    framework=FRAMEWORK,
    prefixes={"onnx.": "onnx."},
    functions={f"onnx.{name}": function for name, function in _FUNCTIONS.items()},
    prepare=_with_its_inputs,
)
