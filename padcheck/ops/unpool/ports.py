"""Other ways to write a pool and its unpool, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import ClassVar, Literal

from padcheck.core.case import Case
from padcheck.core.probing import sibling
from padcheck.core.program import Input, Recipe, Source, Step, natively
from padcheck.ops.basic.case import PortStep
from padcheck.ops.basic.ports import sliced
from padcheck.ops.unpool.case import PoolUnpoolCase
from padcheck.ops.window.ports import (
    in_numbers,
    needed_padding,
    on_padded_input,
    pads_any,
    with_padding,
)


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
    yield from natively(passed, sibling(case, pass_size=True))
    for recipe in in_numbers(case, pass_size=True):
        yield recipe._replace(does=f"{passed}, and {recipe.does}")
    scatters = "scatters the maxima by their indices"
    sized = "gives the unpool a window that works out to the input's size"
    yield Recipe.of(sized, _by_indices(case, "sized", Input.of(case)))
    yield Recipe.of(scatters, _by_indices(case, "scatter", Input.of(case)))
    if (core := on_padded_input(case, pass_size=True)) is None:
        return
    source, pairs = with_padding(case, -inf), needed_padding(case)
    scatter = _by_indices(core, "scatter", source)
    if not pads_any(pairs):
        yield Recipe.of(scatters, scatter)
        return
    inside = [slice(before or None, -after or None) for before, after in pairs]
    for does, step in (("unpools", Step(core, (source,))), (scatters, scatter)):
        placed = step.named("placed")
        does = f"pads with -inf, {does}, and crops the padding off"
        yield Recipe.of(does, source, placed, sliced(placed, inside))
