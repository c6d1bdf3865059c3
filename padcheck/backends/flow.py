"""How data flows through a model, in words that every format shares.

A reader says what each op is. Comparing two models needs that, to see through what converters add.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from padcheck.core.case import Keys
from padcheck.core.layer import Array

Role = Literal[
    "input",
    "window",  # A layer that was read. It has `keys`.
    "unread",  # A layer that belongs in an audit, and that no case stands for.
    "copy",  # Gives its input's cells, up to rounding: identity, dropout, a cast, quantising.
    "cellwise",  # Each cell comes from the same cell of its inputs: activations, norms, sums.
    "rectifier",  # Cellwise, and never below zero: ReLU, ReLU6, a sigmoid.
    "transpose",  # `axes` has, for each of its axes, the input's.
    "reshape",  # Keeps the order of the cells: also squeeze, unsqueeze and flatten.
    "repeat",  # Whole axes are repeated end to end: a tile or a broadcast.
    "slice",  # Has `spans`. Each part of a split is one.
    "mean",  # Over `axes`.
    "maximum",  # Over `axes`.
    "concat",  # Along `axes[0]`.
    "other",
]
MOVES = ("copy", "transpose", "reshape")
"""The roles that change no cell, and at most its place."""


class Constant(NamedTuple):
    """An operand that isn't computed from the model's input."""

    shape: tuple[int, ...] | None
    cells: Callable[[], Array | None]
    """Reads them, if the file holds them."""


@dataclass(frozen=True, eq=False)
class Flow:
    """A tensor that is computed from the model's input, and the op that makes it.

    Weights, constants and sums on shapes have none. An op with a fused activation has two, the
    window and then the activation, under one name.
    """

    node: str
    op: str
    """As its format calls it."""
    role: Role
    inputs: tuple[Flow, ...] = field(repr=False)
    """In the op's own order. A window has only its image."""
    shape: tuple[int, ...] | None
    keys: Keys | None = None
    axes: tuple[int, ...] = ()
    """Counted from 0."""
    spans: tuple[range, ...] = ()
    """For each axis of the input, the cells that are kept."""
    constants: tuple[Constant, ...] = field(default=(), repr=False)
    helpers: str = ""
    """If no one node has these `keys`, words for the other ops that it takes to compute them."""
