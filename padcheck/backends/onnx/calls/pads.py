"""ONNX's pads and crops."""

from __future__ import annotations

from functools import partial

from padcheck.backends.calls.arguments import ANY_SIGN, inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.onnx.calls.integers import OF_A_COPY
from padcheck.backends.onnx.calls.pasted import ALWAYS, PastedNode, Span
from padcheck.backends.onnx.graph import floats, integers
from padcheck.backends.onnx.model.nodes import READERS, Node, by_axis, padding
from padcheck.core.case import Keys

_MODES = {"constant": ALWAYS, "reflect": ALWAYS, "edge": ALWAYS, "wrap": Span(19)}


def _list(pasted: PastedNode, name: str, values: list[int], input_from: int) -> None:
    """It was an attribute before the opset `input_from`."""
    if pasted.before(input_from):
        pasted.attributes[name] = values
    else:
        pasted.constants[name] = integers(values)


def _pad(given: Given) -> Meaning:
    pasted = PastedNode(given, ALWAYS, "data pads constant_value axes")
    pasted.word("mode", _MODES)
    if axes := pasted.axes(Span(18)):
        pasted.constants["axes"] = integers(axes)
    pads = given.cells("pads", 2 * len(axes or given.shape), least=ANY_SIGN, lone=False)
    _list(pasted, "pads", pads, 11)
    if given.has("value") and not pasted.before(11):
        raise CallProblem("from opset 11 it is constant_value; rename it, or use opset=10", "value")
    if pasted.has("value"):
        pasted.attributes["value"] = pasted.number("value")
    if pasted.has("constant_value", Span(11)):
        pasted.constants["constant_value"] = floats(pasted.number("constant_value"))
    return Meaning(pasted.meaning(READERS["Pad"]), pasted.speller())


def _center_crop_pad(given: Given) -> Meaning:
    pasted = PastedNode(given, Span(18), "input_data size")  # Repro scripts have a `shape`.
    if axes := pasted.axes():
        pasted.attributes["axes"] = axes
    pasted.constants["size"] = integers(given.cells("shape", len(axes or given.shape), lone=False))
    return Meaning(pasted.meaning(READERS["CenterCropPad"]), pasted.speller())


def _bounds(given: Given, name: str, count: int | None) -> list[int]:
    """They may be as large as an int64, which is how exporters say "to the end"."""
    values, most = given[name], len(given.shape)
    if (
        not isinstance(values, list | tuple)
        or len(values) not in ([count] if count else range(1, most + 1))
        or not all(type(value) is int and -(2**63) <= value < 2**63 for value in values)
    ):
        raise given.wrong(name, f"a list of whole numbers, {count or f'at most {most}'} long")
    return list(values)


def _slice(given: Given) -> Meaning:
    pasted = PastedNode(given, ALWAYS, "data starts ends axes steps")
    axes = pasted.axes()
    starts = _bounds(given, "starts", len(axes) if axes else None)
    ends = _bounds(given, "ends", len(starts))
    for name, values in (("starts", starts), ("ends", ends), ("axes", axes)):
        if values:
            _list(pasted, name, values, 10)
    if pasted.has("steps", Span(10)):
        if set(steps := _bounds(given, "steps", len(starts))) != {1}:
            raise inexpressible("steps", "it skips cells or reverses them, which is no crop")
        pasted.constants["steps"] = integers(steps)
    parts = [slice(start, end) for start, end in zip(starts, ends, strict=True)]
    keys = pasted.meaning(partial(_as_crop, axes or list(range(len(parts))), parts))
    return Meaning(keys, pasted.speller())


def _as_crop(axes: list[int], parts: list[slice], node: Node) -> Keys:
    pairs = {}
    for axis, part in by_axis(node, axes, parts).items():
        start, end, _ = part.indices(node.shape[axis])
        pairs[axis] = [-start, max(start, end) - node.shape[axis]]
    return padding(node, pairs)


_PAD = "data=None, pads=None, constant_value=None, axes=None, *, mode=None, value=None, opset=None"
_SLICE = "data=None, starts=None, ends=None, axes=None, steps=None, *, opset=None"
FUNCTIONS = {
    "Pad": Function("pad", f"{_PAD}, {OF_A_COPY}", _pad),
    # As a case's key, its shape would be the input's.
    "CenterCropPad": Function(
        "pad",
        "input_data=None, shape=None, *, axes=None, opset=None",
        _center_crop_pad,
        owns_name=False,
    ),
    # Only a call runs as it stands, and a Pad in its place would show Pad's faults.
    "Slice": Function("pad", _SLICE, _slice, owns_name=False),
}
