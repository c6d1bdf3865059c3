"""A Keras model as a graph, in the same terms whichever release saved it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from padcheck.backends.model import SMALL_CELLS, Value

Axes = tuple[int | None, ...]
"""A shape as Keras records it, with None for a dynamic axis."""
Key = tuple[str, int]
"""A layer's name, and which of its calls it is."""
Kind = Literal["layer", "op", "tf", "custom"]
"""One of keras.layers, of keras.ops or of TensorFlow's functions, or code of the user's own."""


@dataclass(frozen=True)
class Ref:
    """One output of a node."""

    key: Key
    place: int | None
    """None for all of them."""
    axes: Axes | None = None


@dataclass
class Node:
    """One call of a layer or an op."""

    name: str
    op: str
    kind: Kind
    config: dict[str, Any]
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)
    graph: Graph | None = None
    """What a nested model or a wrapper holds."""
    built_for: Axes | None = None
    """The shape of its only input, when it made its weights."""
    outputs: dict[int, Axes | None] = field(default_factory=dict)
    """Those that are used, by place, each with any shape that was recorded for it."""
    handle: int | None = None
    """What a live model's worker knows this call by."""

    @cached_property
    def refs(self) -> list[Ref]:
        return leaves([self.args, self.kwargs], Ref)


class Graph(NamedTuple):
    inputs: list[Key]
    nodes: dict[Key, Node]
    """Each comes after those that it reads."""
    outputs: list[Ref]


def leaves(nest: Any, kind: type) -> list[Any]:
    """In the order in which Keras flattens a structure."""
    if isinstance(nest, kind):
        return [nest]
    if isinstance(nest, dict):
        nest = [nest[key] for key in sorted(nest)]
    if not isinstance(nest, list | tuple) or isinstance(nest, Value):
        return []
    return [leaf for entry in nest for leaf in leaves(entry, kind)]


def mapped(nest: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(nest, dict):
        return {key: mapped(entry, change) for key, entry in nest.items()}
    if isinstance(nest, list):
        return [mapped(entry, change) for entry in nest]
    return change(nest)


def axes_of(shape: Any) -> Axes | None:
    """None for anything but one shape."""
    if isinstance(shape, list) and all(n is None or (type(n) is int and n >= 0) for n in shape):
        return tuple(shape)
    return None


def constant(cells: Any) -> Value:
    array = np.asarray(cells)
    return Value(array.shape, array if array.size <= SMALL_CELLS else None)


def decoded(saved: Any) -> Any:
    """Keras's JSON, with what it wraps unwrapped. Tuples become lists, and arrays Values."""
    if isinstance(saved, list):
        return [decoded(entry) for entry in saved]
    if not isinstance(saved, dict):
        return saved
    kind, config = saved.get("class_name"), saved.get("config", saved)
    if kind == "__keras_tensor__":
        name, call, place = config["keras_history"]
        return Ref((str(name), int(call)), int(place), axes_of(decoded(config.get("shape"))))
    if kind in ("__tuple__", "TensorShape"):
        entries = saved.get("items", config)
        return decoded(entries["value"] if isinstance(entries, dict) else entries)
    if kind in ("__numpy__", "__tensor__"):
        return constant(config["value"])
    if kind == "__weights__":  # Only padcheck's own worker writes this.
        return Value(tuple(map(int, config["shape"])))
    if kind == "__ellipsis__":
        return ...
    if kind == "__slice__":
        return decoded(config)
    return {key: decoded(entry) for key, entry in saved.items()}
