"""The layer that one of ATen's window ops is."""

from __future__ import annotations

import re
from functools import lru_cache
from math import ceil

from padcheck.backends.model import (
    CannotRun,
    EmptyInput,
    ModelLayer,
    Shape,
    Unreadable,
    Value,
    output_shape,
)
from padcheck.backends.names import Names
from padcheck.backends.readers import CallProblem, Read, Site, read_call
from padcheck.backends.torch.model.calls import Given, call_for, has_a_call, is_a_pad
from padcheck.backends.torch.model.graph import Node, Recorded, Symbolic, flattened
from padcheck.backends.torch.typed import TorchTypes
from padcheck.core.case import Keys
from padcheck.core.dtypes import FLOATS
from padcheck.core.pasted import Pasted
from padcheck.core.text import counted

_UNPOOL = re.compile(r"max_unpool[23]d")
_QUANTISED = {"quint8": "uint8", "qint8": "int8"}


def is_a_window(op: str) -> bool:
    return has_a_call(op) or bool(_UNPOOL.fullmatch(op))


def _takes_no_cells(op: str, given: Given) -> bool:
    """Whether it may. A pool to one cell is a mean, and a constant pad needs nothing to copy."""
    is_a_mean = "adaptive_avg_pool" in op and set(flattened([given["output_size"]])) == {1}
    return is_a_mean or is_a_pad(op)


def layer_of(name: str, node: Node, given: Given, image: Value, typed: Keys) -> ModelLayer:
    """Raises Unreadable."""
    if _UNPOOL.fullmatch(node.op):
        return ModelLayer(name, _unpool(given, image) | typed)
    shape = image.known_shape
    if 0 in shape[2:] and not _takes_no_cells(node.op, given):
        raise EmptyInput(shape)
    if 0 in shape:
        raise Unreadable("its input is empty")
    written = call_for(node.op, given, shape, node.module)
    read = _read(written.text(), shape)
    keys = read.keys | {"shape": list(shape)} | typed
    names = Names(name)
    if "out_channels" in keys:
        names = Names(name, w=f"{name}.weight", b=f"{name}.bias" if read.has_bias else "")
    if typed and keys["op"] not in TorchTypes.pasted_in_types:
        return ModelLayer(name, keys, names=names)

    def call(keys: Keys) -> Pasted:
        return Pasted(written.text(keys), read.framework, {}, read.settles_ties, read.has_bias)

    return ModelLayer(name, keys, call, names=names)


@lru_cache(maxsize=8192)
def _read(text: str, shape: Shape) -> Read:
    try:
        return read_call(text, Site(shape))
    except CallProblem as problem:
        raise Unreadable(str(problem).split(": ", 1)[-1].split("; ")[0]) from None


def _unpool(given: Given, pooled: Value) -> Keys:
    """ATen's op has no window, only the size that the caller gave or that F.max_unpool guessed."""
    indices: Value = given["indices"]
    if (pool := indices.pool) is None:
        raise Unreadable("its indices don't come straight from a max pool that could be read")
    if pooled.known_shape != output_shape(pool):
        raise CannotRun("its input doesn't have the shape of its indices")
    size, rank = list(given["output_size"]), len(pool["filter"])
    if size == pool["shape"][-rank:]:
        return pool | {"op": "pool_unpool", "pass_size": True}
    axes = zip(pooled.known_shape[-rank:], pool["stride"], pool["pad"], pool["filter"], strict=True)
    if size != [(cells - 1) * stride - 2 * pad + filter for cells, stride, pad, filter in axes]:
        raise Unreadable("it is given a size other than that of its pool's input")
    return pool | {"op": "pool_unpool", "pass_size": False}


def type_keys(image: Recorded, result: Recorded) -> Keys:
    """Under autocast, only the result shows the type that an op computes in."""
    if result.dtype == "float32":
        return {}
    if result.dtype in (*FLOATS, "uint8"):
        return {"dtype": result.dtype}
    if image.dtype in _QUANTISED and image.quant:
        return {"dtype": _QUANTISED[image.dtype], "quant": dict(image.quant)}
    raise Unreadable(f"padcheck has no cases in {image.dtype}")


def export_keys(keys: Keys, image: Recorded) -> Keys:
    """For a layer whose spatial axes are dynamic, and had other lengths at export."""
    exported = list(keys["shape"])
    for place, (axis, length) in enumerate(zip(keys["layout"], image.lengths, strict=True)):
        if axis not in "NC" and isinstance(length, Symbolic) and length.at_export:
            exported[place] = length.at_export
    return {} if exported == keys["shape"] else {"export_shape": exported}


def require_copies_fit(keys: Keys) -> None:
    """The reference pads further than torch will."""
    mode = keys.get("pad_mode", keys.get("mode"))
    if mode not in ("reflect", "wrap"):
        return
    if (pad := keys["pad"]) == "same":
        axes = zip(keys["filter"], keys["dilation"], strict=True)
        pad = [ceil(dilation * (filter - 1) / 2) for filter, dilation in axes]
    for size, cells in zip(keys["shape"][-len(pad) :], pad, strict=True):
        most = max(cells) if isinstance(cells, list) else cells
        if most > (size - 1 if mode == "reflect" else size):
            raise CannotRun(f"it can't {mode} {counted(most, 'cell')} of an axis that has {size:,}")
