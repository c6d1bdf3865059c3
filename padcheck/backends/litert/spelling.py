"""The code that runs one node of a .tflite file with its own options, types and quantisation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import inf
from typing import Any

from padcheck.backends.call import Call, Form, arguments, python_float
from padcheck.backends.litert.nodes import (
    ACTIVATION,
    ENUMS,
    OPTIONS,
    PADS,
    RESIZES,
    TRANSPOSED_CONVS,
    Node,
    options_of,
)
from padcheck.backends.litert.stored import Stored, hybrid_grid
from padcheck.backends.padding import listed_pairs
from padcheck.core.grid import Grid
from padcheck.core.layer import Tensors

_RANGES = {"NONE": (-inf, inf), "RELU": (0, inf), "RELU_N1_TO_1": (-1, 1), "RELU6": (0, 6)}
_UNCLIPPED = """\
# The node clips its result. What it should cut off is added back, from a run that doesn't clip.
{whole}
y = np.float32(np.asarray(y) + (whole - np.clip(whole, {low}, {high})))"""


def spell_node(node: Node, backend: object, case: Any, data: Tensors) -> Call:
    """The case has no activation, and the result is that of the case if the node's is right."""
    form = Form(case.channels_last)
    stored = Stored(node, case, data, form)
    low, high = stored.range_within(*_RANGES[node.given.get(ACTIVATION, "NONE")])
    code = _run("y", node, case, stored, stored.own_result)
    if (low, high) != stored.range_within(-inf, inf, own=False):
        whole = _run("whole", node.having(**{ACTIVATION: "NONE"}), case, stored, stored.result)
        whole += "\nwhole = np.asarray(whole).astype(float)"
        bounds = {"low": python_float(float(low)), "high": python_float(float(high))}
        code += "\n" + _UNCLIPPED.format(whole=whole, **bounds)
    held_in = hybrid_grid(case, data) if node.is_hybrid and not stored.grid else None
    return Call(code, stored.arrays, form, held_in=held_in)


def _int32(values: object) -> str:
    return f"np.int32({values})"


def _op(name: str, options: str, operands: Sequence[str], **more: object) -> str:
    return f"Op({arguments(repr(name), options, '[' + ', '.join(operands) + ']', **more)})"


def _options(node: Node, case: Any) -> str:
    fields = {}
    for name in options_of(node.op):
        value = node.given[name]
        field = re.sub("_(.)", lambda found: found[1].upper(), name)
        fields[field] = f"fb.{ENUMS[name][0]}.{value}" if name in ENUMS else value
    if node.op == "DEPTHWISE_CONV_2D":
        fields["depthMultiplier"] = case.out_channels // case.groups
    return f"fb.{OPTIONS[node.op][0]}OptionsT({arguments(**fields)})"


def _operands(node: Node, case: Any, stored: Stored, x: str) -> list[str]:
    if node.op in PADS:
        return [x, _int32(listed_pairs(case)), *stored.constants]
    if node.op in RESIZES:
        return [x, _int32(node.given["size"])]
    if node.op in TRANSPOSED_CONVS:
        shape = _int32([case.shape[0], *node.given["size"], case.out_channels])
        return [shape, stored.constants[0], x, *stored.constants[1:]]
    return [x, *stored.constants]


def _run(y: str, node: Node, case: Any, stored: Stored, result: Grid | None) -> str:
    """Lines that leave real numbers in `y`. Only the last op is run, as one model of them all."""
    before, after = _neighbours(node)
    lines: list[str] = []
    of_x, last = stored.input_quant(), "x"

    def add(name: str, options: str, operands: Sequence[str], **more: Any) -> str:
        quant = [*([] if lines else of_x), *more.pop("quant", [])]
        listed = f"[{', '.join(quant)}]" if quant else None
        lines.append(f"part = {_op(name, options, operands, **more, quant=listed)}")
        return "part"

    for name, options, others in before:
        last = add(name, options, [last, *others])
    is_transposed = node.op in TRANSPOSED_CONVS
    last = add(
        node.op,
        _options(node, case),
        _operands(node, case, stored, last),
        fed=2 if is_transposed else None,
        computed=int(not is_transposed) if node.given.get("computed") else None,
        quant=stored.other_quant(result),
    )
    for name, options, others in after:
        last = add(name, options, [last, *others])
    lines[-1] = lines[-1].replace("part = Op(", f"{y} = run(", 1)
    if result:
        lines.append(f"{y} = ({y}.astype(float) - {result.zero_point}) * {result.scale!r}")
    return "\n".join(lines)


Neighbour = tuple[str, str, list[str]]
"""An op, its options, and its operands after the first."""


def _neighbours(node: Node) -> tuple[list[Neighbour], list[Neighbour]]:
    """The ops before and after the window op that are part of the layer."""
    given = node.given
    if node.op in PADS or "paddings" not in given:
        return [], []
    if "block_shape" not in given:
        return [("PAD", "fb.PadOptionsT()", [_int32([[0, 0], *given["paddings"], [0, 0]])])], []
    blocks, pairs, crops = (_int32(given[name]) for name in ("block_shape", "paddings", "crops"))
    before = [("SPACE_TO_BATCH_ND", "fb.SpaceToBatchNDOptionsT()", [blocks, pairs])]
    after = [("BATCH_TO_SPACE_ND", "fb.BatchToSpaceNDOptionsT()", [blocks, crops])]
    if len(given["block_shape"]) == 1:
        before.append(("EXPAND_DIMS", "fb.ExpandDimsOptionsT()", [_int32(1)]))
        after.insert(0, ("SQUEEZE", "fb.SqueezeOptionsT([1])", []))
    return before, after
