"""What an adapter needs in order to spell cases in other types than float32."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar

import numpy as np

from padcheck.backends.call import Call, require, require_covered
from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS, DType, rounded_to
from padcheck.core.grid import Grid
from padcheck.core.layer import Tensors
from padcheck.core.low_types import LowType
from padcheck.core.typed_cases import output_type

CHAINS_IN_FLOAT32 = "padcheck runs chains only in float32"


class Types(ABC):
    """The part of `Backend` that is about types. By default a backend has only float32."""

    title: ClassVar[str]
    framework: ClassVar[str]
    dtypes: ClassVar[tuple[DType, ...]] = ()
    """The other types that padcheck can send it."""
    only_quantised: ClassVar[bool] = False
    """Whether it has nothing but integer types, and so is chosen by default only for those."""
    pasted_in_types: ClassVar[tuple[str, ...]] = ()
    """The ops whose pasted calls can be made as they stand in those."""

    def require_dtype(self, case: Case) -> None:
        """For a case that isn't float32."""
        reason = f"padcheck doesn't run {self.title} in {case.dtype}"
        require_covered(case.dtype in self.dtypes, reason)
        if case.call and case.call.framework == self.framework:
            reason = f"padcheck makes this pasted call only in float32, not in {case.dtype}"
            require_covered(case.op in self.pasted_in_types, reason)

    def typed_call(self, case: Case, data: Tensors) -> Call:
        """A session's way in. It holds for a route or a plug-in that has its own `spell_case`."""
        self.require_dtype(case)
        call = self.spell_case(case, data)
        call.held_in = call.held_in or output_type(case, data)
        return call

    def spell_case(self, case: Case, data: Tensors) -> Call:
        if case.dtype == "float32":
            return self.spell_float32(case, data)
        self.require_dtype(case)
        return self.spell_in_type(case, data)

    @abstractmethod
    def spell_float32(self, case: Case, data: Tensors) -> Call:
        """The call that the case would be without its type."""

    def in_float(self, case: Case, data: Tensors, low: LowType) -> Call:
        """The call in float16 or bfloat16. A user's kernel or plug-in does its own casts."""
        return self.spell_float32(case, data)

    def quantised(self, case: Case, data: Tensors, grid: Grid, result: Grid) -> Call:
        """The call in integers, with y turned back into real numbers."""
        return self.spell_float32(case, data)

    def spell_in_type(self, case: Case, data: Tensors) -> Call:
        require_covered(not case.is_chain, CHAINS_IN_FLOAT32)
        require(not (case.grad and case.dtype in INTEGERS), "integers have no gradient")
        kind, result = case.number_type, output_type(case, data)
        if isinstance(kind, LowType):
            call = self.in_float(case, data, kind)
        else:
            assert isinstance(kind, Grid)
            assert isinstance(result, Grid)
            # Rounding it here would give the backend other numbers than the reference has.
            pairs = zip(rounded_to(kind, data), data, strict=True)
            is_held = all(bool(np.all(held == given)) for held, given in pairs)
            require_covered(is_held, f"{case.dtype} doesn't hold the data")
            call = self.quantised(case, data, kind, result)
        call.held_in = call.held_in or result
        return call


def require_opted_in(owner: str, asked: object, dtype: DType) -> None:
    """`asked` is the `dtype` attribute of code that padcheck didn't write.

    Older code may have one for its own purposes, so only True or a collection of names counts.
    """
    if isinstance(asked, list | tuple | set | frozenset):
        require_covered(dtype in asked, f"{owner}.dtype doesn't list {dtype}")
    else:
        require_covered(asked is True, f"{owner}.dtype isn't set to True")


def with_casts(call: Call, cast_in: str, cast_out: str, kept: Collection[str] = ()) -> Call:
    """The two expressions read {}. Arrays travel as float32, since NumPy has no bfloat16."""
    narrowed = [f"{name} = {cast_in.format(name)}" for name in call.arrays if name not in kept]
    return replace(call, code="\n".join([*narrowed, call.code, f"y = {cast_out.format('y')}"]))


def turned_back(grid: Grid) -> str:
    """A line that makes real numbers of the integers in the NumPy array y. Empty if they are."""
    if grid.is_plain:
        return ""
    sign = "+" if grid.zero_point < 0 else "-"
    return f"\ny = (np.asarray(y, np.float32) {sign} {abs(grid.zero_point)}) * {grid.scale!r}"


def with_fill_rounded(case: Case, grid: Grid) -> Case:
    """A pad's constant is rounded like the input, since an API may take only what the type has."""
    return case.with_fill(lambda value: float(grid.rounded(np.array(value))))


def with_remark(call: Call, remark: str) -> Call:
    return replace(call, remark=f"{call.remark} {remark}".strip())
