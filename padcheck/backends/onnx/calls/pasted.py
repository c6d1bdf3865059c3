"""One pasted ONNX node: its arguments are gathered, read as a model's node is, and written out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from padcheck.backends.call import Call, Form, require_covered
from padcheck.backends.calls.arguments import is_whole
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Speller
from padcheck.backends.calls.source import with_bias
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.model import Shape, Unreadable
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.backends.onnx.calls.integers import INTEGER_OPS, IntegerArguments
from padcheck.backends.onnx.graph import (
    OLDEST_OPSET,
    floats,
    graph,
    node,
    require_finite,
)
from padcheck.backends.onnx.model.nodes import Node
from padcheck.backends.onnx.opsets import opset_named
from padcheck.core.case import Case, Keys
from padcheck.core.dtypes import INTEGERS
from padcheck.core.layer import Array, Tensors
from padcheck.core.layout import axes_left_out

_PRESENT_OPSET = 22
"""A call that names no opset is read by this one's text, and no later one has changed that."""
_LARGEST_FLOAT = float(np.finfo(np.float32).max)


class Span(NamedTuple):
    """The opsets that have something."""

    first: int = OLDEST_OPSET
    last: int | None = None


ALWAYS = Span()


class PastedNode:
    def __init__(self, given: Given, span: Span, inputs: str) -> None:
        """`inputs` names the op's inputs, in order."""
        self.given, self.inputs = given, inputs.split()
        written = given.callee.rpartition(".")[2]
        self.integers = IntegerArguments(given, written)
        self.op_type = INTEGER_OPS[written].in_floats if written in INTEGER_OPS else written
        self.opset = self._opset()
        self.attributes: dict[str, Any] = {}
        self.of_integers_only: dict[str, str] = {}
        """Attributes, as source, that the op in floats lacks."""
        self.constants: dict[str, Array] = {}
        self._needs: dict[str, int] = {}
        self.exists(span, "it")
        self.dynamic = self._dynamic_axes()

    def _opset(self) -> int | None:
        given = self.given
        given.ignore("opset")
        for name in filter(given.has, ("opset", "dynamic_axes") if given.loose else ()):
            raise CallProblem(f"it holds only in a call; write call: {given.callee}(...)", name)
        opset = opset_named(given.invocation)
        if opset is not None and not is_whole(opset, OLDEST_OPSET):
            raise given.wrong("opset", f"{OLDEST_OPSET} or more, as padcheck reads no older one")
        return opset if isinstance(opset, int) else None

    def _dynamic_axes(self) -> tuple[int, ...]:
        if not self.given.has("dynamic_axes"):
            return ()
        axes, rank = self.given["dynamic_axes"], len(self.given.shape)
        if not isinstance(axes, list | tuple) or not all(is_whole(a, 0) and a < rank for a in axes):
            raise self.given.wrong("dynamic_axes", f"a list of axes from 0 to {rank - 1}")
        return tuple(axes)

    def before(self, opset: int) -> bool:
        return self.opset is not None and self.opset < opset

    def exists(self, span: Span, what: str, argument: str = "") -> None:
        """Without an opset of the call's own, a backend's may turn out to be too old."""
        if span.last is not None and not self.before(span.last + 1):
            remedy = f"use opset={span.last}"
            raise CallProblem(f"{what} isn't in opsets after {span.last}; {remedy}", argument)
        if self.before(span.first):
            remedy = f"use opset={span.first} or later"
            raise CallProblem(f"{what} isn't in opset {self.opset}; {remedy}", argument)
        named = what if what != "it" else argument
        self._needs[f"{self.op_type}'s {named}" if named else self.op_type] = span.first

    def has(self, name: str, span: Span = ALWAYS) -> bool:
        """ONNX writes an input that is left out as an empty name."""
        if name not in self.given.signature.names or self.given[name] in (None, ""):
            return False
        self.exists(span, "it", name)
        return True

    def flag(self, name: str, span: Span = ALWAYS) -> None:
        if self.has(name, span):
            if type(value := self.given[name]) not in (int, bool) or value not in (0, 1):
                raise self.given.wrong(name, "0 or 1")
            self.attributes[name] = int(value)

    def word(self, name: str, words: Mapping[str, Span]) -> None:
        if self.has(name):
            word = self.attributes[name] = self.given.word(name, {word: word for word in words})
            self.exists(words[word], word, name)

    def cells(self, name: str, length: int, least: int = 1, span: Span = ALWAYS) -> None:
        if self.has(name, span):
            self.attributes[name] = self.given.cells(name, length, least=least, lone=False)

    def number(self, name: str) -> float:
        return self._float32s(name, [self.given.number(name)])[0]

    def numbers(self, name: str, length: int) -> list[float]:
        return self._float32s(name, self.given.numbers(name, length, lone=False))

    def _float32s(self, name: str, numbers: list[float]) -> list[float]:
        if any(_LARGEST_FLOAT < abs(number) < np.inf for number in numbers):
            raise self.given.wrong(name, "what a float32 can hold")
        return numbers

    def axes(self, span: Span = ALWAYS) -> list[int] | None:
        if not self.has("axes", span):
            return None
        axes, rank = self.given["axes"], len(self.given.shape)
        is_list = isinstance(axes, list | tuple) and len(axes) > 0
        if not is_list or not all(is_whole(axis, -rank) and axis < rank for axis in axes):
            raise self.given.wrong("axes", f"a list of axes from {-rank} to {rank - 1}")
        if len({axis % rank for axis in axes}) < len(axes):
            raise CallProblem("names one axis twice; keep one of them", "axes")
        if min(axes) < 0:
            self.exists(Span(11), "counting from the back", "axes")
        return list(axes)

    def tensor(self, name: str) -> None:
        """Its name may be left out."""
        if self.has(name):
            self.given.tensor(name, name)

    def meaning(self, read: Callable[[Node], Keys], weights: Shape | None = None) -> Keys:
        given = self.given
        self.tensor(self.inputs[0])
        shape = (given.batch, given.channels, *given.size) if given.layout else given.shape
        constants = {self.inputs.index(name): array for name, array in self.constants.items()}
        opset = self.opset or _PRESENT_OPSET
        try:
            keys = read(
                Node(
                    self.op_type, self.attributes, [shape, weights], constants, opset, self._layout
                )
            )
        except Unreadable as reason:
            raise CallProblem(f"padcheck can't express it: {reason}") from None
        return {key: value for key, value in keys.items() if key not in ("shape", "layout")}

    def _layout(self, shape: Shape, touched: set[int]) -> tuple[str, list[int]]:
        self.given.takes_any_axes([axis in touched for axis in range(len(shape))], False)
        layout = self.given.layout
        axes = [axis for axis, name in enumerate(layout) if name not in "NC"]
        if not touched <= set(axes):
            raise CallProblem(f"it acts on N or C of {layout}; change the layout, or remove it")
        return layout, axes

    def speller(self, tensors: Sequence[str] = ("x",), first: str = "") -> Speller:
        """`tensors` are the node's leading inputs, and `first` is a node that comes before it."""

        def spell(backend: OnnxBackend, case: Case, data: Tensors) -> Call:
            backend.require_operator(self.op_type)
            for what, opset in self._needs.items():
                backend.since(opset, what, True)
            constants: dict[str, Array | None] = dict(self.constants)
            if self.op_type == "Resize" and 11 <= backend.opset < 13:
                constants = {"roi": floats([]), "scales": floats([])} | constants
            bias = with_bias(self.given, case, data).bias if self.has("B") else data.bias
            names = [*tensors, *["b"] * (bias is not None)]
            names += [name if name in constants else "" for name in self.inputs[len(names) :]]
            written = {name: _source(value) for name, value in self.attributes.items()}
            integers = self.integers.for_node(names, written | self.of_integers_only)
            if self.of_integers_only.get("channels_last") == "1":
                require_covered(case.dtype in INTEGERS, "channels_last needs dtype: int8 or uint8")
            code = f"{first}\n{node(self.op_type, ','.join(names).rstrip(','), **written)}".lstrip()
            made = graph(code, data, Form(case.channels_last), w=data.w, b=bias, **constants)
            left_out = axes_left_out(case.layout)
            if self.integers.are_given and case.dtype not in INTEGERS:
                made.remark = f"Without dtype: int8 or uint8, it ran as a plain {self.op_type}."
            made.dynamic = self.dynamic if backend.takes_dynamic_axes else ()
            arrays = {"x": made.arrays["x"][(0,) * left_out]}
            return replace(made, arrays=arrays, left_out=left_out, integers=integers)

        return spell


def _source(value: object) -> str:
    if isinstance(value, float):
        require_finite(value)
    return f'"{value}"' if isinstance(value, str) else repr(value)
