"""A node with what is known of its inputs, and what a rule makes of that."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from padcheck.backends.flow import Role
from padcheck.backends.keras.model.nodes import Node, constant, leaves, mapped
from padcheck.backends.model import SMALL_CELLS, CannotRun, Shape, Unreadable, Value
from padcheck.core.layer import Array
from padcheck.core.text import shape_text


class Made(NamedTuple):
    """One output."""

    shape: Shape
    role: Role = "other"
    axes: tuple[int, ...] = ()
    spans: tuple[range, ...] = ()
    cells: Array | None = None
    factors: tuple[Value, ...] = ()
    """What it multiplies or divides its input by."""
    steps: tuple[tuple[Role, Shape], ...] = ()
    """Where one role can't say what it does: those that come first, with their shapes."""


class Applied(NamedTuple):
    node: Node
    args: list[Any]
    kwargs: dict[str, Any]
    """Both have a Value for each tensor."""

    @property
    def config(self) -> dict[str, Any]:
        return self.node.config

    @property
    def tensors(self) -> list[Value]:
        return leaves([self.args, list(self.kwargs.values())], Value)

    @property
    def x(self) -> Value:
        return self.tensors[0]

    @property
    def shape(self) -> Shape:
        return self.x.known_shape

    def given(self, place: int | None, *names: str, default: Any = None) -> Any:
        """An argument, wherever it was saved: Keras 3 keeps an op's settings in its config."""
        for name in names:
            for keywords in (self.kwargs, self.config):
                if keywords.get(name) is not None:
                    return keywords[name]
        is_given = place is not None and place < len(self.args) and self.args[place] is not None
        return self.args[place] if place is not None and is_given else default

    def setting(self, place: int | None, *names: str, default: Any = None) -> Any:
        return literal(self.given(place, *names, default=default))


Rule = Callable[[Applied], Made | list[Made]]


def rules(rule: Rule, names: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


def literal(argument: Any) -> Any:
    """With numbers in place of the tensors that hold sizes."""

    def plain(leaf: Any) -> Any:
        if not isinstance(leaf, Value):
            return leaf
        if leaf.cells is None:
            raise Unreadable("one of its settings is computed as the model runs")
        return leaf.cells.tolist()

    return mapped(argument, plain)


def operand(argument: Any) -> Value:
    """A tensor, or the numbers that were written in its place."""
    return argument if isinstance(argument, Value) else constant(literal(argument))


def whole_numbers(numbers: Any) -> tuple[int, ...]:
    listed = numbers if isinstance(numbers, list) else [numbers]
    if not all(type(number) is int for number in listed):
        raise TypeError("not whole numbers")
    return tuple(listed)


def axes_among(axes: Any, rank: int) -> tuple[int, ...]:
    """Counted from 0."""
    return tuple(range(rank)[axis] for axis in whole_numbers(axes))


def broadcast(shapes: Sequence[Shape]) -> Shape:
    rank = max(map(len, shapes))
    padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]
    lengths = [set(axis) - {1} or {1} for axis in zip(*padded, strict=True)]
    if any(len(each) > 1 for each in lengths):
        raise CannotRun(f"it can't combine inputs of {_listed(shapes)}")
    return tuple(each.pop() for each in lengths)


def concatenated(parts: Sequence[Value], axis: Any) -> Made:
    shapes = [part.known_shape for part in parts]
    (axis,) = axes_among(axis, len(shapes[0]))
    if len({shape[:axis] + shape[axis + 1 :] for shape in shapes}) > 1:
        raise CannotRun(f"it can't join inputs of {_listed(shapes)} on axis {axis}")
    shape = with_length(shapes[0], axis, sum(shape[axis] for shape in shapes))
    return Made(shape, "concat", (axis,), cells=computed(parts, shape, _joining(axis)))


def _joining(axis: int) -> Callable[..., Array]:
    return lambda *cells: np.concatenate(cells, axis)


def reshaped(shape: Shape, target: Any) -> Shape:
    lengths, cells = whole_numbers(target), prod(shape)
    known = prod(length for length in lengths if length != -1)
    result = tuple(cells // known if length == -1 else length for length in lengths)
    if prod(result) != cells:
        raise CannotRun(f"it can't reshape {shape_text(shape)} to {list(lengths)}")
    return result


def transposed(shape: Shape, axes: tuple[int, ...]) -> Made:
    if sorted(axes) != list(range(len(shape))):
        raise ValueError("not an order of the axes")
    return Made(tuple(shape[axis] for axis in axes), "transpose", axes)


def with_length(shape: Shape, axis: int, length: int) -> Shape:
    lengths = list(shape)
    (lengths[axis],) = whole_numbers(length)
    return tuple(lengths)


def computed(inputs: Sequence[Value], shape: Shape, compute: Callable[..., Any]) -> Array | None:
    """Sums on shapes are followed, since they may end as a resize's size or a pad's widths."""
    if prod(shape) > SMALL_CELLS or any(value.cells is None for value in inputs):
        return None
    with np.errstate(all="raise"):
        return np.asarray(compute(*[value.cells for value in inputs]))


def _listed(shapes: Sequence[Shape]) -> str:
    return " and ".join(dict.fromkeys(map(shape_text, shapes)))
