"""ONNX graphs in float16, and in the QDQ form that quantising tools write."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from padcheck.backends.call import Call
from padcheck.backends.onnx.graph import Graph, floats, names_in, node, renamed, require_opset
from padcheck.core.grid import Grid, bias_grid, weights_grid
from padcheck.core.layer import Array

BLENDING = r'\bmode="(?:linear|cubic)"'
"""A regular expression for a Resize that does more than copy cells."""
_OF_THE_INPUTS_TYPE = ("w", "b", "fill")


def in_float16(call: Call) -> Graph:
    assert isinstance(call, Graph)
    with np.errstate(over="ignore"):
        constants = {
            name: array.astype(np.float16) if name in _OF_THE_INPUTS_TYPE else array
            for name, array in call.constants.items()
        }
        return replace(call, arrays={"x": call.arrays["x"].astype(np.float16)}, constants=constants)


def as_qdq(call: Call, grid: Grid, result: Grid, opset: int) -> Graph:
    """The op stays as it is, between pairs of nodes that a runtime may fuse with it."""
    assert isinstance(call, Graph)
    require_opset(opset, 10, "QuantizeLinear", True)
    constants, grids = dict(call.constants), {"x": grid, "y": result}
    if "w" in constants:
        grids["w"] = weights_grid(constants["w"])
    if "b" in constants:
        grids["b"] = bias_grid(grid, constants["w"])
    weights = [name for name in ("w", "b") if name in grids]
    for name, each in grids.items():
        constants |= _parameters(name, each)
    for name in weights:
        constants[name] = grids[name].codes(constants[name])
    names = {name: f"{name}_real" if name in grids else name for name in names_in(call.code)}
    nodes = [
        _converting("QuantizeLinear", "x", "x", "x_codes"),
        _converting("DequantizeLinear", "x", "x_codes", "x_real"),
        *[_converting("DequantizeLinear", name, name, f"{name}_real") for name in weights],
        renamed(call.code, names),
        _converting("QuantizeLinear", "y", "y_real", "y_codes"),
        _converting("DequantizeLinear", "y", "y_codes", "y"),
    ]
    return replace(call, code="\n".join(nodes), constants=constants)


def _parameters(name: str, grid: Grid) -> dict[str, Array]:
    zero_point = np.array(grid.zero_point, grid.name)
    return {f"{name}_scale": floats(grid.scale), f"{name}_zero": zero_point}


def _converting(op: str, tensor: str, source: str, target: str) -> str:
    return node(op, f"{source},{tensor}_scale,{tensor}_zero", target)
