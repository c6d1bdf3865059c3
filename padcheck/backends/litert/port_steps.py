"""The steps that ports add, as LiteRT's builtin ops."""

from __future__ import annotations

import re
from dataclasses import replace

from padcheck.backends.backend import Snippet
from padcheck.backends.call import Call, Unsupported, arguments, python_float
from padcheck.backends.formulas import Dialect, numpy_like
from padcheck.backends.port_steps import ExpressionSteps, slice_bounds
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.core.program import Program
from padcheck.ops.unpool.ports import UnpoolByIndices

_INNER_OP = re.compile(r"(\w+ = Op\((?:.|\n )*)\)")
_BUILT_FOR_A_SIZE = (
    "What the code works out from the shape goes into the model as constants, so a model that it "
    "builds is for one size: run it again for another."
)


def builtin(name: str, options: str, *operands: str, **fields: object) -> str:
    return f'run("{name}", fb.{options}OptionsT({arguments(**fields)}), [{", ".join(operands)}])'


def int32(values: object) -> str:
    return f"np.int32({values})"


class LiteRtSteps(ExpressionSteps):
    operations = {
        "ones_like": "np.ones_like({})",
        "abs": builtin("ABS", "Abs", "{}"),
        "maximum": builtin("MAXIMUM", "MaximumMinimum", "{}", "{}"),
        "add": builtin("ADD", "Add", "{}", "{}"),
        "multiply": builtin("MUL", "Mul", "{}", "{}"),
        "divide": builtin("DIV", "Div", "{}", "{}"),
        "power": builtin("POW", "Pow", "{}", "{}"),
    }
    dialect = Dialect("x.shape[{}]", numpy_like("np"))
    folds = {
        "sum": builtin("SUM", "Reducer", "{}", "np.int32([{}])"),
        "max": builtin("REDUCE_MAX", "Reducer", "{}", "np.int32([{}])"),
    }
    usually_channels_last = True

    def snippet(self, call: Call) -> Snippet:
        snippet = super().snippet(call)
        return snippet._replace(note=_BUILT_FOR_A_SIZE) if ".shape[" in call.code else snippet

    def steps_in_type(self, case: Case, program: Program, data: Tensors) -> Call:
        """The last op is given the scales. The first needs them too, and hands them on."""
        call = super().steps_in_type(case, program, data)

        def with_scales(first: re.Match[str]) -> str:
            scales = "quant" if re.search(r"\bw\b", first[1]) else "quant[:1]"
            return f"{first[1]}, quant={scales})"

        return replace(call, code=_INNER_OP.sub(with_scales, call.code, count=1))

    def with_last_axes(self, table: str, count: int) -> str:
        return f"np.float32({super().with_last_axes(table, count)})"

    def number(self, value: float) -> str:
        return f"np.float32([{python_float(value)}])"

    def sliced(self, parts: list[slice]) -> str:
        *bounds, mask = slice_bounds(parts)
        return builtin("STRIDED_SLICE", "StridedSlice", "x", *map(int32, bounds), endMask=bin(mask))

    def gathered(self, cells: str, axis: int) -> str:
        return builtin("GATHER", "Gather", "x", int32(cells), axis=axis)

    def constant(self, numbers: str, shape: list[int]) -> str:
        return f"np.float32({numbers}).reshape({shape})"

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        raise Unsupported("padcheck knows no pool with indices in LiteRT", obstacle="unchecked")
