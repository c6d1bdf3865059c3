"""ONNX graphs in float16, and in the two forms that quantising tools write."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from padcheck.backends.call import Call, require, require_covered
from padcheck.backends.onnx.graph import (
    WEIGHTS,
    Graph,
    floats,
    names_in,
    node,
    renamed,
    require_opset,
)
from padcheck.core.grid import CODES, Grid, bias_grid, weights_grid
from padcheck.core.layer import Array

BLENDING = r'\bmode="(?:linear|cubic)"'
"""A regular expression for a Resize that does more than copy cells."""
_FILLS = ("fill", "constant_value")
_OF_THE_INPUTS_TYPE = (*WEIGHTS, *_FILLS)


def in_float16(call: Call) -> Graph:
    assert isinstance(call, Graph)
    with np.errstate(over="ignore"):
        constants = {
            name: array.astype(np.float16) if name in _OF_THE_INPUTS_TYPE else array
            for name, array in call.constants.items()
        }
        return replace(call, arrays={"x": call.arrays["x"].astype(np.float16)}, constants=constants)


def in_integers(call: Call, grid: Grid, result: Grid, opset: int) -> Graph:
    """x and y stay real numbers, with a Q node after the one and a DQ node before the other."""
    assert isinstance(call, Graph)
    require_opset(opset, 10, "QuantizeLinear", True)
    constants, grids = dict(call.constants), _grids(call, grid, result)
    weights = [name for name in WEIGHTS if name in grids]
    for name, each in grids.items():
        constants |= _parameters(name, each)
    for name in weights:
        constants[name] = grids[name].codes(constants[name])
    if (axis := call.integers.weights_axis) is not None:
        require_opset(opset, 13, "DequantizeLinear's axis", not call.integers.node)
        channels = constants["w"].shape[axis]
        constants |= {name: np.full(channels, constants[name]) for name in ("w_scale", "w_zero")}
    if call.integers.node:
        require_covered(not call.integers.sums or "b" not in weights, "ConvInteger has no bias")
        constants |= {name: grid.codes(constants[name]) for name in _FILLS if name in constants}
    nodes = [
        _converting("QuantizeLinear", "x", "x", "x_codes"),
        *([call.integers.node] if call.integers.node else _as_qdq(call, weights)),
        _converting("DequantizeLinear", "y", "y_codes", "y"),
    ]
    code = "\n".join(nodes)
    used = {name: array for name, array in constants.items() if name in names_in(code)}
    return replace(call, code=code, constants=used, held_in=grids["y"])


def _grids(call: Graph, grid: Grid, result: Grid) -> dict[str, Grid]:
    grids, own = {"x": grid, "y": result}, call.integers
    if own.output:
        (scale, zero_point), (lowest, highest) = own.output, CODES[grid.name]
        require(lowest <= zero_point <= highest, f"{grid.name} has no y_zero_point {zero_point}")
        grids["y"] = Grid(grid.name, float(np.float32(scale)), zero_point)
    if (w := call.constants.get("w")) is not None:
        grids["w"] = weights_grid(w)
        if own.unsigned_weights:
            grids["w"] = grids["w"]._replace(name="uint8", zero_point=128)
        if own.sums:
            grids["y"] = bias_grid(grid, w)
        if "b" in call.constants:
            grids["b"] = bias_grid(grid, w)
    return grids


def _as_qdq(call: Graph, weights: Sequence[str]) -> list[str]:
    """The op stays as it is, between pairs of nodes that a runtime may fuse with it."""
    code, real, axes = call.code, ("x", "y", *weights), {"w": call.integers.weights_axis}
    return [
        _converting("DequantizeLinear", "x", "x_codes", "x_real"),
        *[_converting("DequantizeLinear", w, w, f"{w}_real", axes.get(w)) for w in weights],
        renamed(code, {name: f"{name}_real" if name in real else name for name in names_in(code)}),
        _converting("QuantizeLinear", "y", "y_real", "y_codes"),
    ]


def is_qdq(call: Call) -> bool:
    return "x_real" in names_in(call.code)


def _parameters(name: str, grid: Grid) -> dict[str, Array]:
    zero_point = np.array(grid.zero_point, grid.name)
    return {f"{name}_scale": floats(grid.scale), f"{name}_zero": zero_point}


def _converting(op: str, tensor: str, source: str, target: str, axis: int | None = None) -> str:
    return node(op, f"{source},{tensor}_scale,{tensor}_zero", target, axis=axis)
