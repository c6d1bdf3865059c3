"""What part an operator that is no window layer plays in the flow of data."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from padcheck.backends.flow import Role
from padcheck.backends.litert.model.codes import CELLWISE, COPIES, RECTIFIERS, RESHAPES, TILES
from padcheck.backends.litert.model.operators import Applied
from padcheck.backends.litert.model.shapes import indices_of
from padcheck.backends.model import OP_FAILURES, Unreadable

_ROLES: dict[Role, frozenset[str]] = {
    "copy": COPIES,
    "rectifier": RECTIFIERS,
    "cellwise": CELLWISE,
    "reshape": RESHAPES,
    "repeat": TILES,
}


class Part(NamedTuple):
    role: Role
    axes: tuple[int, ...] = ()
    spans: tuple[range, ...] = ()


def role_of(op: str) -> Role:
    """For an op, or a fused activation, whose role doesn't depend on its inputs."""
    return next((role for role, ops in _ROLES.items() if op in ops), "other")


def part_of(op: Applied, place: int) -> Part:
    """For the result at `place`."""
    try:
        return _part_of(op, place)
    except (Unreadable, *OP_FAILURES):
        return Part("other")


def _part_of(op: Applied, place: int) -> Part:
    if op.name == "MAXIMUM" and any(v.cells is not None and v.cells.min() >= 0 for v in op.inputs):
        return Part("rectifier")
    if (role := role_of(op.name)) != "other":
        return Part(role)
    shape = op.shape(int(op.name == "SPLIT"))
    if op.name == "TRANSPOSE":
        return Part("transpose", tuple(axis % len(shape) for axis in op.constant(1)))
    if op.name == "CONCATENATION":
        return Part("concat", (op.options.number(0) % len(shape),))
    if op.name in ("MEAN", "REDUCE_MAX"):
        axes = tuple(int(axis) % len(shape) for axis in np.ravel(op.constant(1)))
        return Part("mean" if op.name == "MEAN" else "maximum", axes)
    index = list(indices_of(op)[place])
    rest = index.index(...) if ... in index else len(index)
    index[rest : rest + 1] = [slice(None)] * (len(shape) - len(index) + (... in index))
    if all(isinstance(part, slice) for part in index):
        return Part("slice", spans=tuple(range(n)[p] for n, p in zip(shape, index, strict=True)))
    return Part("other")
