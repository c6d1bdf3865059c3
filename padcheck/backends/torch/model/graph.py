"""A graph of ATen's ops. An exported program holds one, and a live model's run gives one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from padcheck.backends.model import Shape


class Ref(NamedTuple):
    """A tensor, or a number that is worked out from shapes, by its name in the graph."""

    name: str


class Symbolic(NamedTuple):
    """A length that depends on a dynamic axis, or on the data."""

    expression: str
    at_export: int | None


class Recorded(NamedTuple):
    """What torch says of a tensor."""

    lengths: tuple[int | Symbolic, ...]
    dtype: str
    quant: Mapping[str, float] | None = None

    @property
    def fixed_shape(self) -> Shape | None:
        fixed = tuple(length for length in self.lengths if isinstance(length, int))
        return fixed if len(fixed) == len(self.lengths) else None


class Module(NamedTuple):
    path: str
    """As named_modules gives it. The model's own is empty."""
    kind: str
    """Its class, with the Python module that defines it."""

    @property
    def class_name(self) -> str:
        return self.kind.rpartition(".")[2]

    @property
    def is_torchs_own(self) -> bool:
        return self.kind.startswith(("torch.nn.modules.", "torch.ao.nn."))


@dataclass(frozen=True, eq=False)
class Node:
    op: str
    """Without its overload. Only an op that isn't ATen's has a namespace: quantized.conv2d."""
    given: Mapping[str, Any]
    """By the names in the op's schema. Those at their defaults may be left out."""
    outputs: tuple[str, ...]
    module: Module
    part_of: str = ""
    """The Python call that it came from, if known: the function's name, a ;, and which call."""
    bodies: tuple[Graph, ...] = ()
    """The graphs that it runs, such as a cond's branches."""

    @cached_property
    def reads(self) -> tuple[str, ...]:
        return tuple(each.name for each in flattened(self.given.values()) if isinstance(each, Ref))

    @property
    def called(self) -> str:
        """The Python function that it came from, or else its op."""
        return self.part_of.partition(";")[0] or self.op

    @cached_property
    def is_in_place(self) -> bool:
        return self.op.endswith("_") and not self.op.endswith("__")

    @cached_property
    def plain_op(self) -> str:
        """The same for relu and relu_, and for slice and slice_copy."""
        return (
            self.op[:-1]
            if self.is_in_place
            else self.op.replace("_to_copy", "to").removesuffix("_copy")
        )


@dataclass(frozen=True, eq=False)
class Graph:
    inputs: Sequence[str]
    nodes: Sequence[Node]
    outputs: Sequence[str]
    tensors: Mapping[str, Recorded]


def flattened(arguments: Iterable[Any]) -> Iterator[Any]:
    for each in arguments:
        if isinstance(each, list):
            yield from flattened(each)
        else:
            yield each
