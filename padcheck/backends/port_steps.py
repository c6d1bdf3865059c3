"""Spells the steps that ports add, for a framework whose calls are expressions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from padcheck.backends.call import Call, Form
from padcheck.backends.notation import SECOND_INPUT, Notation, float32_list
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.ops.basic.case import Arithmetic, Gather, Slice
from padcheck.ops.basic.reference import Operation


class ExpressionSteps(ABC):
    """Mixed into an adapter. A step arrives in the layout of its input, with N and C."""

    notation: ClassVar[Notation | None]
    operations: ClassVar[dict[Operation, str]]

    def _assigned(self, expression: str, case: Case, data: Tensors) -> Call:
        assert self.notation is not None
        return Call.of(
            self.notation.statement.format("y", expression), data, Form(case.channels_last)
        )

    def strided_slice(self, case: Slice, data: Tensors) -> Call:
        parts = Form(case.channels_last).whole(case.parts, slice(None))
        return self._assigned(self.sliced(parts), case, data)

    def gather(self, case: Gather, data: Tensors) -> Call:
        return self._assigned(
            self.gathered(list(case.cells), case.layout.index(case.axis)), case, data
        )

    def arithmetic(self, case: Arithmetic, data: Tensors) -> Call:
        if case.numbers:
            operand = self.constant(f"[{float32_list(case.numbers)}]", case.numbers_shape)
        else:
            operand = SECOND_INPUT if case.number is None else self.number(case.number)
        return self._assigned(self.operations[case.operation].format("x", operand), case, data)

    def sliced(self, parts: list[slice]) -> str:
        return f"x[{', '.join(map(_slice_text, parts))}]"

    def number(self, value: float) -> str:
        return repr(value).removesuffix(".0")

    @abstractmethod
    def gathered(self, cells: list[int], axis: int) -> str: ...

    @abstractmethod
    def constant(self, numbers: str, shape: list[int]) -> str: ...


def python_operations(module: str) -> dict[Operation, str]:
    """Recipes nest only products in sums, so operators need no brackets."""
    return {
        "ones_like": f"{module}.ones_like({{}})",
        "abs": f"{module}.abs({{}})",
        "maximum": f"{module}.maximum({{}}, {{}})",
        "add": "{} + {}",
        "multiply": "{} * {}",
        "divide": "{} / {}",
        "power": "{} ** {}",
    }


def _slice_text(part: slice) -> str:
    ends = [part.start, part.stop] if part.step in (None, 1) else [part.start, part.stop, part.step]
    return ":".join("" if end is None else str(end) for end in ends)


def slice_bounds(parts: list[slice]) -> tuple[list[int], list[int], list[int], int]:
    """Begin, end and strides, and the mask of the axes that run to their ends."""
    mask = sum(1 << axis for axis, part in enumerate(parts) if part.stop is None)
    begin, end = [part.start or 0 for part in parts], [part.stop or 0 for part in parts]
    return begin, end, [part.step or 1 for part in parts], mask
