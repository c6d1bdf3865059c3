"""The code that makes one of B's layers match A's, in B's framework."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from padcheck.backends.backend import Backend
from padcheck.backends.call import Unsupported
from padcheck.backends.model import Layers
from padcheck.backends.names import NO_NAMES, Names
from padcheck.core.case import Case, Keys
from padcheck.core.compound import Compound, Trim, agree
from padcheck.core.text import listed
from padcheck.drivers.diff.models.arguments import changed_arguments
from padcheck.drivers.diff.models.compare import Parting
from padcheck.drivers.diff.models.network import Node
from padcheck.drivers.diff.result import Change
from padcheck.drivers.matching import matching_call
from padcheck.drivers.port.bias import with_a_bias
from padcheck.drivers.port.candidates import in_usual_layout
from padcheck.drivers.port.finding import Found, Missing
from padcheck.drivers.port.search import find_port
from padcheck.engine.workers.session import CannotStart, Session
from padcheck.ops.building import build_case_or_chain
from padcheck.ops.registry import op_of

_SIGNATURE = re.compile(r"^main \(.*\) =>", re.MULTILINE)
"""An ONNX graph's, which changes when a pad before the layer goes."""


def change_for(
    parting: Parting, layers_of_b: Layers, session: Session, elsewhere: Sequence[Parting]
) -> Change:
    """It is run on B's framework, if that is installed. `elsewhere` has the pair at other sizes."""
    plain, backend = _plainest(parting), session.backend
    others = list(dict.fromkeys(p.node for p in parting.b.parts if p.node != parting.b.name))
    if parting.b.flow.helpers:
        others.append(parting.b.flow.helpers)
    replace_it = f"In B, replace {listed(['this layer', *others])} with"
    in_words, names = f"{replace_it} {plain.text()}.", _names_of(parting.b, layers_of_b)

    def real(compound: Compound) -> Case:
        case = in_usual_layout(_with_real_channels(compound, parting), backend)
        return with_a_bias(case) if names.b else case

    try:
        case, own = real(plain), parting.theirs.main
        as_it_is = own and real(Compound(own.x_shape[2:], (), own))
        at_other_sizes = [real(_plainest(each)) for each in elsewhere]
    except ValueError:
        return Change(f"{in_words} It is too large for padcheck to write as code.")
    found = _port(case, names, session, at_other_sizes)
    if isinstance(found, Missing):
        return Change(f"{in_words} {found.note}")
    checked = f"It wasn't run, since {backend.name} doesn't start here."
    if found:
        checked = f"On {backend.name}: {found.checks.summary}."
    weights = ""
    if as_it_is and as_it_is.w_shape and plain.main and own and plain.main.w_shape != own.w_shape:
        weights = " It then needs weights of A's shape."
    edits = _edits(as_it_is, found.as_one_call if found else case, backend)
    if edits and not parting.b.flow.helpers:
        edits += [f"take out {listed(others)}"] if others else []
        checked = f"It ran on {backend.name} at this size." if found and found.one_call else checked
        return Change(f"In B, {', and '.join(edits)}.{weights} {checked}")
    if found:
        does, arrays, code = found.native and found.does, found.arrays, found.text(False)
    else:
        _, _, obstacle, does, code, arrays, *_ = matching_call(case, case.tensors(), backend)
        if not code:
            return Change(f"{in_words} {backend.title} has no call for that: {obstacle}.")
    said = f"{replace_it} this code{f', which {does}' if does else ''}.{weights}"
    if parting.b.channels:
        said += " Keep any activation or quantisation that it has."
    if not (names.x and names.y):
        said += " Here x stands for the input, and y for the result."
    return Change(f"{said} {checked} {arrays}", code)


def _port(
    case: Case, names: Names, session: Session, elsewhere: Sequence[Case]
) -> Found | Missing | None:
    """None if the backend can't start."""
    if session.backend.missing():
        return None
    try:
        return find_port(case, session, names=names, elsewhere=elsewhere)
    except CannotStart:
        return None


def _edits(old: Case | None, new: Case | None, backend: Backend) -> list[str]:
    """The arguments of B's own layer to change, if that is all that it takes."""
    if old is None or new is None or new.is_chain or old.layout != new.layout:
        return []
    try:
        calls = [backend.spell_case(case, case.tensors()) for case in (old, new)]
    except Unsupported:
        return []
    return changed_arguments(*[_SIGNATURE.sub("", backend.snippet(call).code) for call in calls])


def _names_of(node: Node, layers: Layers) -> Names:
    """The code takes the input of the first op that it replaces, and the output of the last."""
    known = {layer.node: layer.names for layer in layers.read}
    first, own, last = (
        known.get(part.node, NO_NAMES) for part in (node.parts[0], node.flow, node.parts[-1])
    )
    if node.flow.helpers:
        first = last = NO_NAMES
    return own._replace(x=first.x, y=last.y)


def _plainest(parting: Parting) -> Compound:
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


def _with_real_channels(compound: Compound, parting: Parting) -> Case:
    """B's, since its weights stay. Raises ValueError past the limits of a case."""
    steps = [step for trim in compound.before for step in _steps_of(trim)]
    channels = parting.b.input_channels
    if main := compound.main:
        steps.append({"op": main.op, **main.settings()})
        if parting.b.channels:
            _, steps[-1]["out_channels"], steps[-1]["groups"] = parting.b.channels
    steps += [step for trim in compound.after for step in _steps_of(trim)]
    given = {"shape": [1, channels, *compound.size], "layout": f"NC{compound.axis_names}"}
    return build_case_or_chain(given | (steps[0] if len(steps) == 1 else {"steps": steps}))
