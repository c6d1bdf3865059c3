"""Spells the steps that ports add, for a framework whose calls are expressions."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call, Form, require_covered
from padcheck.backends.formulas import Dialect, worked_out
from padcheck.backends.notation import SECOND_INPUT, float32_list, with_names, wrapped
from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS
from padcheck.core.layer import Tensors
from padcheck.core.program import Program, Step, every_step
from padcheck.ops.basic.case import Arithmetic, Gather, Sampling, Slice
from padcheck.ops.basic.formulas import formula
from padcheck.ops.basic.reference import Operation
from padcheck.ops.conv.ports import SpreadFilter

_NOT_IN_INTEGERS = (
    "integers would round the sums between a port's steps, so dequantise x, and use the port for "
    "float32"
)


class ExpressionSteps(Backend):
    """Mixed into an adapter. A step arrives in the layout of its input, with N and C."""

    operations: ClassVar[dict[Operation, str]]
    dialect: ClassVar[Dialect]
    folds: ClassVar[dict[str, str]]
    """For sum and max. Each takes a tensor and an axis."""
    like_input: ClassVar[str] = "{}.astype(x.dtype)"
    """Takes weights that are worked out in float32, for a port in a narrower type."""

    def join(self, program: Program, calls: Mapping[Step, Call], data: Tensors) -> Call:
        call = super().join(program, calls, data)
        if not any(step.case.is_port_step for step in calls):
            return call
        assert self.notation is not None
        first, held = next(iter(calls.items()))
        layout = held.form.layout(first.case.rank)
        code = worked_out(call.code, self.dialect, self.notation.statement, layout)
        return replace(call, code="\n".join(map(wrapped, code.split("\n"))))

    def for_pasting(self, case: Case, call: Call) -> Call:
        """A model holds no axis that was added only because an op needs it, so the code adds it."""
        lifted, plain, x = call.form, call.form._replace(lift=0), call.arrays["x"]
        assert self.notation is not None
        is_forward_float = case.dtype == "float32" and not case.grad
        is_lifted = lifted.lift == 1 and list(x.shape) == lifted.shape(case.x_shape)
        if not (is_lifted and is_forward_float and self.notation.expanded) or call.restore:
            return call
        lines = [
            self._statement("expanded", self.notation.moved("x", plain, lifted, case.rank)),
            with_names(call.code, {"x": "expanded", "y": "result"}),
            self._statement("y", self.notation.moved("result", lifted, plain, case.rank)),
        ]
        arrays = call.arrays | {"x": x.reshape(plain.shape(case.x_shape))}
        return replace(call, code="\n".join(lines), arrays=arrays, form=plain)

    def steps_in_type(self, case: Case, program: Program, data: Tensors) -> Call:
        computes = any(getattr(step.case, "computes", False) for step in every_step(program))
        require_covered(not (computes and case.dtype in INTEGERS), _NOT_IN_INTEGERS)
        return super().steps_in_type(case, program, data)

    def _statement(self, name: str, expression: str) -> str:
        assert self.notation is not None
        return self.notation.statement.format(name, expression)

    def _assigned(self, expression: str, case: Case, data: Tensors) -> Call:
        return Call.of(self._statement("y", expression), data, Form(case.channels_last))

    def strided_slice(self, case: Slice, data: Tensors) -> Call:
        parts = Form(case.channels_last).whole(case.parts, slice(None))
        return self._assigned(self.sliced(parts), case, data)

    def gather(self, case: Gather, data: Tensors) -> Call:
        cells = self.listed(list(case.cells))
        return self._assigned(self.gathered(cells, case.layout.index(case.axis)), case, data)

    def sampling(self, case: Sampling, data: Tensors) -> Call:
        read = self.gathered(case.cells, case.axis_index)
        if not case.folds:
            return self._assigned(read, case, data)
        terms = name = f"taps_{case.axis.lower()}"
        if case.factors:
            terms = self._weighted(case, name, case.factors, case.later_axes)
        call = self._assigned(self.folds[case.folds].format(terms, case.axis_index + 1), case, data)
        return replace(call, code=f"{self._statement(name, read)}\n{call.code}")

    def spread_filter(self, case: SpreadFilter, data: Tensors) -> Call:
        plain = case.undilated()
        assert data.w is not None
        call = self.spell(plain, data._replace(w=np.zeros(plain.w_shape or (), np.float32)))
        w = call.place_weights(data.w) if call.place_weights else data.w
        lines, source = [], "w"
        for axis, (cells, span) in enumerate(zip(w.shape, call.arrays["w"].shape, strict=True)):
            if cells != span:
                require_covered(axis < w.ndim - 1, "padcheck spreads no last axis of a filter")
                step = (span - 1) // (cells - 1)
                repeated = self.gathered(formula(f"arange({span}) // {step}"), axis)
                kept = f"where(column({span}) % {step} == 0, 1.0, 0.0)"
                spread = self._weighted(case, repeated, kept, w.ndim - axis - 2)
                lines.append(self._statement(f"spread{axis}", with_names(spread, {"x": source})))
                source = f"spread{axis}"
        code = "\n".join([*lines, with_names(call.code, {"w": source})])
        return replace(call, code=code, arrays=call.arrays | {"w": w})

    def _weighted(self, case: Case, tensor: str, table: str, later_axes: int) -> str:
        weights = self.with_last_axes(formula(f"real({table})"), later_axes)
        return self.operations["multiply"].format(tensor, self._in_type(case, weights))

    def _in_type(self, case: Case, weights: str) -> str:
        return weights if case.dtype == "float32" else self.like_input.format(weights)

    def with_last_axes(self, table: str, count: int) -> str:
        return f"{table}[:, :{', None' * count}]" if count else table

    def listed(self, cells: list[int]) -> str:
        return str(cells)

    def arithmetic(self, case: Arithmetic, data: Tensors) -> Call:
        if case.numbers:
            operand = self.constant(f"[{float32_list(case.numbers)}]", case.numbers_shape)
            operand = self._in_type(case, operand)
        else:
            operand = SECOND_INPUT if case.number is None else self.number(case.number)
        return self._assigned(self.operations[case.operation].format("x", operand), case, data)

    def sliced(self, parts: list[slice]) -> str:
        return f"x[{', '.join(map(_slice_text, parts))}]"

    def number(self, value: float) -> str:
        return repr(value).removesuffix(".0")

    def gathered(self, cells: str, axis: int) -> str:
        return f"x[{':, ' * axis}{cells}]"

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


def python_folds(module: str) -> dict[str, str]:
    return {name: f"{module}.{name}({{}}, axis={{}})" for name in ("sum", "max")}


def _slice_text(part: slice) -> str:
    ends = [part.start, part.stop] if part.step in (None, 1) else [part.start, part.stop, part.step]
    return ":".join("" if end is None else str(end) for end in ends)


def slice_bounds(parts: list[slice]) -> tuple[list[int], list[int], list[int], int]:
    """Begin, end and strides, and the mask of the axes that run to their ends."""
    mask = sum(1 << axis for axis, part in enumerate(parts) if part.stop is None)
    begin, end = [part.start or 0 for part in parts], [part.stop or 0 for part in parts]
    return begin, end, [part.step or 1 for part in parts], mask
