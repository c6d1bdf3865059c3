"""The code that makes one of B's layers match A's, in B's framework."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from padcheck.backends.model import Layers
from padcheck.backends.names import NO_NAMES, Names
from padcheck.core.case import Case, Keys
from padcheck.core.compound import Compound, Trim, agree
from padcheck.core.text import listed
from padcheck.drivers.diff.models.compare import Parting
from padcheck.drivers.diff.models.network import Node
from padcheck.drivers.diff.result import Change
from padcheck.drivers.matching import matching_call
from padcheck.drivers.port.candidates import in_usual_layout
from padcheck.drivers.port.finding import Missing
from padcheck.drivers.port.search import find_port
from padcheck.engine.workers.session import CannotStart, Session
from padcheck.ops.building import build_case_or_chain
from padcheck.ops.registry import op_of


def change_for(parting: Parting, layers_of_b: Layers, session: Session) -> Change:
    """The code is run on B's framework, if that is installed."""
    others = dict.fromkeys(p.node for p in parting.b.parts if p.node != parting.b.name)
    replace_it = f"In B, replace {listed(['this layer', *others])} with"
    plain, backend = _plainest(parting.ours), session.backend
    in_words = f"{replace_it} {plain.text()}."
    try:
        case = in_usual_layout(_with_real_channels(plain, parting), backend)
    except ValueError:
        return Change(f"{in_words} It is too large for padcheck to write as code.")
    if not backend.missing():
        with suppress(CannotStart):
            found = find_port(case, session, names=_names_of(parting.b, layers_of_b))
            if isinstance(found, Missing):
                return Change(f"{in_words} {found.note}")
            does = f", which {found.does}" if found.native else ""
            checked = f"On {backend.name}: {found.checks.summary}. {found.arrays}"
            return Change(
                f"{replace_it} this code{does}. {checked}", found.text(with_helpers=False)
            )
    unrun = matching_call(case, case.tensors(), backend)
    if not unrun.code:
        return Change(f"{in_words} {backend.title} has no call for that: {unrun.obstacle}.")
    why = f"It wasn't run, since {backend.name} doesn't start here."
    return Change(f"{replace_it} this code. {why} {unrun.arrays}", unrun.code)


def _names_of(node: Node, layers: Layers) -> Names:
    """The code takes the input of the first op that it replaces, and the output of the last."""
    known = {layer.node: layer.names for layer in layers.read}
    first, own, last = (
        known.get(part.node, NO_NAMES) for part in (node.parts[0], node.flow, node.parts[-1])
    )
    return own._replace(x=first.x, y=last.y)


def _plainest(compound: Compound) -> Compound:
    """With a pad as the layer's own, where that gives the same cells."""
    return next((each for each in _folded(compound) if agree([compound], [each], False)), compound)


def _folded(compound: Compound) -> Iterator[Compound]:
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
