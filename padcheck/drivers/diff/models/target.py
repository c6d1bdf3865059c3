"""What B's layer should be: A's, written as plainly as it can be, on B's channels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from padcheck.core.case import Case, Keys
from padcheck.core.compound import Compound, Trim, agree
from padcheck.drivers.diff.models.compare import Parting
from padcheck.drivers.diff.models.node import Node
from padcheck.ops.building import build_case_or_chain
from padcheck.ops.registry import op_of

FEW = 2


class Channels(NamedTuple):
    inputs: int
    outputs: int
    groups: int

    def few(self) -> Channels:
        """A depthwise layer stays depthwise, and a grouped one grouped."""
        groups = min(self.groups, FEW)
        inputs, outputs = (min(count // self.groups, FEW) * groups for count in self[:2])
        return Channels(inputs, outputs, groups)


def plainest(parting: Parting) -> Compound:
    """A's, with pads and crops as the layer's own and B's way to give a size, if that agrees."""
    ours, theirs = parting.ours, parting.theirs
    cropped = list(_with_the_crop_folded(ours))
    options = [each for own in (*cropped, ours) for each in _with_the_pad_folded(own)] + cropped
    if (
        ours.main
        and theirs.main
        and all("scale" in c.field_values() for c in (ours.main, theirs.main))
    ):
        target = {key: theirs.main.field_values()[key] for key in ("size", "scale")}
        options += filter(None, [ours.at(ours.size, **target)])
    return next((each for each in options if agree([ours], [each], parting.never_negative)), ours)


def _with_the_crop_folded(compound: Compound) -> Iterator[Compound]:
    if compound.main and len(compound.after) == 1:
        for main in op_of(compound.main).cropped(compound.main, compound.after[0].pairs):
            yield replace(compound, main=main, after=())


def _with_the_pad_folded(compound: Compound) -> Iterator[Compound]:
    if compound.main is None or len(compound.before) != 1:
        return
    (trim,) = compound.before
    plane = {"shape": [1, 1, *compound.size], "layout": compound.main.layout}
    with suppress(ValueError):
        pad = build_case_or_chain(_steps_of(trim)[0] | plane)
        for main in op_of(compound.main).absorbing(pad, compound.main):
            yield replace(compound, before=(), main=main)
            if "pad_mode" in main.field_values():
                yield replace(compound, before=(), main=main.changed(pad_mode=trim.mode))


def _steps_of(trim: Trim) -> list[Keys]:
    steps: list[Keys] = []
    if any(map(any, trim.pairs)):
        steps.append({"op": "pad", "pad": trim.pairs, "mode": trim.mode, "value": trim.value})
    if max(trim.steps) > 1:
        steps.append({"op": "max_pool", "filter": 1, "stride": trim.steps})
    return steps


def real_channels(node: Node) -> Channels:
    return Channels(*node.channels or (node.input_channels, node.input_channels, 1))


def case_of(compound: Compound, channels: Channels) -> Case:
    """Raises ValueError past the limits of a case."""
    steps = [step for trim in compound.before for step in _steps_of(trim)]
    if main := compound.main:
        steps.append({"op": main.op, **main.settings()})
        if compound.weights:
            steps[-1] |= {"out_channels": channels.outputs, "groups": channels.groups}
    steps += [step for trim in compound.after for step in _steps_of(trim)]
    given = {"shape": [1, channels.inputs, *compound.size], "layout": f"NC{compound.axis_names}"}
    return build_case_or_chain(given | (steps[0] if len(steps) == 1 else {"steps": steps}))
