"""How two cases differ in what they mean, in the words that a diff of two models uses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from padcheck.core.case import Case
from padcheck.core.chain import on_input
from padcheck.core.compound import Compound, Contrast, Trim, agree
from padcheck.core.layer import Footprint
from padcheck.core.text import counted
from padcheck.drivers.diff.contrasts import contrasts_between
from padcheck.drivers.diff.models.trims import on_one_plane
from padcheck.drivers.pictures import Picture
from padcheck.ops.registry import OPS, op_of

_PAD = OPS["pad"]
_MEASURING = 1e-5
"""As a share of the largest. A function's weights are known only this well."""


def compounds_of(case: Case) -> list[Compound]:
    """Each pad or crop goes with the op after it, or else with the last."""
    compounds: list[Compound] = []
    size, trims = case.x_shape[2:], list[Trim]()
    for step in case.chain:
        if op_of(step) is _PAD:
            own = step.field_values()
            trims.append(Trim(own["pad"], (1,) * step.rank, own["mode"], own["value"]))
        else:
            keys = step.file_keys() | {"shape": step.shape, "layout": step.layout}
            compounds.append(Compound(size, tuple(trims), on_one_plane(keys)))
            size, trims = step.y_shape[2:], []
    if not compounds:
        return [Compound(size, tuple(trims), None)]
    return [*compounds[:-1], replace(compounds[-1], after=tuple(trims))]


def place_of_op(case: Case) -> int | None:
    """Of its one step that does more than pad and crop, if it has just one."""
    places = [index for index, step in enumerate(case.chain) if op_of(step) is not _PAD]
    return places[0] if len(places) == 1 else None


def with_step(case: Case, index: int, step: Case) -> Case:
    step = step.read_from(None)
    if not case.is_chain:
        return step
    return case.changed(steps=[*case.chain[:index], step, *case.chain[index + 1 :]])


def restatements(case: Case, like: Case) -> Iterator[Case]:
    """Cases with the steps of `like`, of which one may be the same as `case` at this size.

    Halving is also a 2×2 pool, and a crop may then as well come first as last.
    """
    own, place = place_of_op(case), place_of_op(like)
    if own is None or place is None or case.y_shape != like.y_shape:
        return
    if [step.op for step in case.chain] == [step.op for step in like.chain]:
        return
    step, model = case.chain[own], like.chain[place]
    start = on_input(step, model.x_shape) if step.op == model.op else model
    others = op_of(model).lookalikes(start, model.y_shape[2:]) if start else ()
    for other in islice(others, 1 if step.op == model.op else None):
        yield with_step(like, place, other)


def contrasts_of(a: Case, b: Case, never_negative: bool) -> list[Contrast]:
    """Empty if they agree, and also if they are too unlike for any rule to be named."""
    ours, theirs = compounds_of(a), compounds_of(b)
    found = list(_of_weights(a, b))
    if len(ours) == len(theirs):
        for own, other in zip(ours, theirs, strict=True):
            if own.size == other.size and not agree([own], [other], never_negative):
                found += contrasts_between(own, other, never_negative)
    return found


def _of_weights(a: Case, b: Case) -> Iterator[Contrast]:
    if not (a.w_shape and b.w_shape and a.op == b.op):
        return
    own, other = a.field_values(), b.field_values()
    if own["out_channels"] != other["out_channels"]:
        gives = counted(own["out_channels"], "channel")
        yield Contrast("channels-differ", f"A gives {gives} and B gives {other['out_channels']}")
    elif own["groups"] != other["groups"]:
        has = counted(own["groups"], "group")
        yield Contrast("channels-differ", f"A has {has} of channels and B has {other['groups']}")
    elif a.w_shape == b.w_shape:
        ours, theirs = (each.tensors_with(np.empty(0)) for each in (a, b))
        for name, *pair in (("weights", ours.w, theirs.w), ("bias", ours.bias, theirs.bias)):
            first, second = (0 if each is None else each for each in pair)
            if not np.allclose(first, second, _MEASURING, _MEASURING * np.abs(first).max()):
                yield Contrast("weights-differ", f"A and B differ in their {name}")


def picture_of(a: Case | None, b: Case | None) -> Picture | None:
    """Of the first axis on which two single ops read other cells."""
    if a is None or b is None:
        return None
    (ours, *more), (theirs, *others) = compounds_of(a), compounds_of(b)
    if more or others or not ours.main or not theirs.main:
        return None
    if any(trim.adds_cells for trim in (*ours.after, *theirs.after)):
        return None
    ops = op_of(ours.main), op_of(theirs.main)
    for axis, name in enumerate(ours.axis_names if ops[0].picture == ops[1].picture else ""):
        own, other = ops[0].footprint_of(ours, axis), ops[1].footprint_of(theirs, axis)
        if own and other and _cells_read(own) != _cells_read(other):
            return Picture(name, {"A": own, "B": other}, None, ops[0].picture)
    return None


def _cells_read(windows: Footprint) -> list[set[int]]:
    return [set(windows.positions(window)) for window in range(windows.length)]
