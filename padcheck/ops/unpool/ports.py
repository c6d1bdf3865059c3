"""Other ways to write a pool and its unpool, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import ClassVar, Literal

from padcheck.core.case import Case
from padcheck.core.layout import channels_first_shape
from padcheck.core.lazy import lazy
from padcheck.core.probing import sibling
from padcheck.core.program import Input, Recipe, Source, Step, natively
from padcheck.ops.basic.case import NativeStep, PortStep
from padcheck.ops.basic.formulas import Worked
from padcheck.ops.basic.ports import sliced
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.ops.window.ports import Padding, at_any_size_first

_SCATTERS = "scatters the maxima by their indices"


class UnpoolToShape(NativeStep, PoolUnpoolCase):
    @lazy
    def x_shape(self) -> tuple[int, ...]:
        shape = channels_first_shape(self.shape, self.layout)
        return tuple(map(Worked.of, shape, f"NC{self.axis_names}"))


class UnpoolByIndices(PortStep, PoolUnpoolCase):
    """A pool with indices, and a way to put its maxima back that isn't the native one."""

    takes_any_layout: ClassVar[bool] = False

    way: Literal["sized", "scatter"]
    """A window that works out to the input's size, or a scatter."""

    @property
    def is_plain_scatter(self) -> bool:
        return self.way == "scatter" and not self.is_padded and not self.rounds_up


def _by_indices(case: Case, way: str, source: Source) -> Step:
    window = {key: getattr(case, key) for key in (*case.axis_keys, "ceil")}
    return UnpoolByIndices.on(source, op="unpool_by_indices", way=way, **window)


def unpool_recipes(case: PoolUnpoolCase) -> Iterator[Recipe]:
    passed = "passes the input's size to the unpool"
    as_it_is = sibling(case, pass_size=True)
    if as_it_is:
        yield from natively(passed, UnpoolToShape.like(as_it_is))
    yield from natively(passed, as_it_is)
    yield Recipe.of(_SCATTERS, _by_indices(case, "scatter", Input.of(case)))
    for recipe in at_any_size_first(case, _in_steps, [{"pass_size": True}]):
        (first, *_), does = recipe.program, f"{passed}, and {recipe.does}"
        if first.case.is_port_step:
            yield recipe
        else:
            yield from natively(does, UnpoolToShape.like(first.case))
    sized = "gives the unpool a window that works out to the input's size"
    yield Recipe.of(sized, _by_indices(case, "sized", Input.of(case)))


def _in_steps(case: PoolUnpoolCase, padding: Padding) -> Iterator[Recipe]:
    if (core := padding.core(pass_size=True)) is None:
        return
    source = padding.applied(-inf)
    scatter = _by_indices(core, "scatter", source)
    if not padding.adds_cells:
        yield Recipe.of(_SCATTERS, scatter)
        return
    inside = list(map(_inside, case.axis_names, case.x_shape[2:], padding.pairs))
    for does, step in ((_SCATTERS, scatter), ("unpools", Step(core, (source,)))):
        placed = step.named("placed")
        does = f"pads with -inf, {does}, and crops the padding off"
        yield Recipe.of(does, source, placed, sliced(placed, inside))


def _inside(axis: str, size: int, pair: tuple[int, int]) -> slice:
    before, after = pair
    if isinstance(
        after, Worked
    ):  # It can be 0, at which a stop counted from the end keeps nothing.
        return slice(before, Worked.of(before + size, f"{before} + {axis}"))
    return slice(before or None, -after or None)
