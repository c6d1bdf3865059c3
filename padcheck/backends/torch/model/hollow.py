"""In a worker: runs ops on meta tensors, which have shapes and no cells."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import cache
from typing import Any

from padcheck.backends.torch.model.tracing import torch

_MOST_REMEMBERED = 100_000
_remembered: dict[object, Any] = {}
"""torch works most shapes out in Python, which takes about as long as the real op would."""


def twin_of(model: Any) -> Any:
    """It shares the weights. A model that keeps a tensor from one run mustn't get a meta one."""
    held = [*model.parameters(), *model.buffers()]
    for module in model.modules():
        held += [each for each in vars(module).values() if isinstance(each, torch.Tensor)]
    return copy.deepcopy(model, {id(tensor): tensor for tensor in held})


def run_hollow(op: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """An op that reads no meta tensor really runs, so that sums on constants keep their values."""
    if not any(map(_holds_meta, [*args, *kwargs.values()])):
        return op(*args, **kwargs)
    key = (op, _signature(args), _signature(list(kwargs.items())))
    if key in _remembered:
        known = _remembered[key]
        return (
            args[0]
            if known is None
            else torch.empty_strided(*known[:2], dtype=known[2], device="meta")
        )
    given = _as_meta(args)
    result = op(*given, **{name: _as_meta(value) for name, value in kwargs.items()})
    if len(_remembered) >= _MOST_REMEMBERED:
        _remembered.clear()
    if isinstance(result, torch.Tensor) and result.is_meta and not _changes_a_shape(op):
        is_its_input = bool(given) and result is given[0]
        _remembered[key] = None if is_its_input else (result.shape, result.stride(), result.dtype)
    return args[0] if given and result is given[0] and op._schema.is_mutable else result


@cache
def _changes_a_shape(op: Any) -> bool:
    writes_to_out = any(each.is_out for each in op._schema.arguments)
    return writes_to_out or torch.Tag.inplace_view in op.tags


def _holds_meta(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_meta, value))
    return isinstance(value, torch.Tensor) and bool(value.is_meta)


def _signature(value: Any) -> object:
    if isinstance(value, torch.Tensor):
        return value.shape, value.stride(), value.dtype
    return tuple(map(_signature, value)) if isinstance(value, list | tuple) else repr(value)


def _as_meta(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value.to("meta")
    return [_as_meta(each) for each in value] if isinstance(value, list | tuple) else value
