"""The code that makes one of B's layers match A's, in B's framework."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from padcheck.backends.backend import Backend
from padcheck.backends.call import Unsupported
from padcheck.backends.model import Layers
from padcheck.backends.names import NO_NAMES, Names
from padcheck.core.case import Case
from padcheck.core.compound import Compound
from padcheck.core.text import listed
from padcheck.drivers.diff.models.arguments import changed_arguments
from padcheck.drivers.diff.models.compare import Parting
from padcheck.drivers.diff.models.node import Node
from padcheck.drivers.diff.models.target import Channels, case_of, plainest, real_channels
from padcheck.drivers.diff.result import Change
from padcheck.drivers.matching import matching_call
from padcheck.drivers.port.bias import with_a_bias
from padcheck.drivers.port.candidates import in_usual_layout
from padcheck.drivers.port.finding import Found, Missing
from padcheck.drivers.port.search import EVERY_SIZE, find_port
from padcheck.drivers.port.sizes import is_large
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.worker import CannotStart

SIZES_OF_A_LARGE_LAYER = 3
_SIGNATURE = re.compile(r"^main \(.*\) =>", re.MULTILINE)
"""An ONNX graph's, which changes when a pad before the layer goes."""


def change_for(
    parting: Parting, layers_of_b: Layers, session: Session, elsewhere: Sequence[Parting]
) -> Change:
    """It is run on B's framework, if that is installed. `elsewhere` has the pair at other sizes."""
    mending = _Mending(parting, _names_of(parting.b, layers_of_b), session, elsewhere)
    try:
        change = mending.by_arguments() or mending.by_code()
    except ValueError:
        change = Change(f"{mending.in_words} It is too large for padcheck to write as code.")
    return change._replace(says=" ".join([change.says, *_cautions(parting.b, layers_of_b, change)]))


def _cautions(node: Node, layers: Layers, change: Change) -> Iterator[str]:
    uses = [layer for layer in layers.read if layer.node == node.name]
    # A separable layer is read as two under one name.
    if len({(layer.keys["op"], str(layer.keys.get("filter"))) for layer in uses}) < len(uses):
        yield "B applies this layer more than once, so a use that is right needs a copy of its own."
    if node.shared:
        yield f"Other ops read from {listed(node.shared)} too, so only this layer should skip that."
    in_real_numbers = {layer.node for layer in layers.read if "quant" not in layer.keys}
    for part in node.parts:
        if part.node in in_real_numbers and (quant := (part.keys or {}).get("quant")):
            yield (
                f"B's {part.node} pads quantised integers, so there a real number v must be "
                f"given as v / {quant['scale']:g} + {quant['zero_point']}, and 0 as "
                f"{quant['zero_point']}."
            )
    # A trace or an export keeps a resize's numbers, and not how its call was written.
    if (
        uses
        and uses[0].call
        and uses[0].keys["op"] == "resize"
        and not (change.code or uses[0].names.x)
    ):
        yield f"padcheck reads the layer as {uses[0].call(uses[0].keys).text}."


class _Mending:
    def __init__(
        self, parting: Parting, names: Names, session: Session, elsewhere: Sequence[Parting]
    ) -> None:
        self.b, self.own, self.names = parting.b, parting.theirs.main, names
        self.session, self.backend = session, session.backend
        self.target, self.elsewhere = plainest(parting), list(map(plainest, elsewhere))
        self.others = list(dict.fromkeys(p.node for p in self.b.parts if p.node != self.b.name))
        if self.b.flow.helpers:
            self.others.append(self.b.flow.helpers)
        self.replace_it = f"In B, replace {listed(['this layer', *self.others])} with"
        self.in_words = f"{self.replace_it} {self.target.text()}."

    def by_arguments(self) -> Change | None:
        """The arguments hold no channel count, so a few channels show as much, and far sooner."""
        if self.own is None or self.b.flow.helpers:
            return None
        alone = Compound(self.own.x_shape[2:], (), self.own)
        if self.others and _settings(self.target) == _settings(alone):
            return Change(f"In B, take out {listed(self.others)}.")
        channels = real_channels(self.b).few()
        case = self._case(self.target, channels)
        if isinstance(found := self._port(case, channels), Missing):
            return None
        edits = _edits(
            self._case(alone, channels), found.as_one_call if found else case, self.backend
        )
        if not edits:
            return None
        edits += [f"take out {listed(self.others)}"] if self.others else []
        if found:  # How B gives a resize its size stays as it is, or shows in the arguments.
            found = found._replace(checks=found.checks._replace(one_output=()))
        where = self.backend.name
        if channels != real_channels(self.b):
            where += ", with fewer channels"
        checked = (
            f"It ran at this size on {where}."
            if found and found.one_call
            else self._checked(found, where)
        )
        return Change(f"In B, {', and '.join(edits)}.{self._weights} {checked}")

    def by_code(self) -> Change:
        channels = real_channels(self.b)
        case = self._case(self.target, channels)
        if isinstance(found := self._port(case, channels), Missing):
            return Change(f"{self.in_words} {found.note}")
        if found:
            does, arrays, code = found.native and found.does, found.arrays, found.text(False)
        else:
            _, _, obstacle, does, code, arrays, *_ = matching_call(
                case, case.tensors(), self.backend
            )
            if not code:
                return Change(
                    f"{self.in_words} {self.backend.title} has no call for that: {obstacle}."
                )
        said = f"{self.replace_it} this code{f', which {does}' if does else ''}.{self._weights}"
        if self.b.channels:
            said += " Keep any activation or quantisation that it has."
        if not (self.names.x and self.names.y):
            said += " Here x stands for the input, and y for the result."
        return Change(f"{said} {self._checked(found, self.backend.name)} {arrays}", code)

    @property
    def _weights(self) -> str:
        main, own = self.target.main, self.own
        is_other = main and own and own.w_shape and main.w_shape != own.w_shape
        return " It then needs weights of A's shape." if is_other else ""

    def _checked(self, found: Found | None, where: str) -> str:
        if found is None:
            return f"It wasn't run, since {self.backend.name} doesn't start here."
        return f"On {where}: {found.checks.summary}."

    def _case(self, compound: Compound, channels: Channels) -> Case:
        case = in_usual_layout(case_of(compound, channels), self.backend)
        return with_a_bias(case) if self.names.b else case

    def _port(self, case: Case, channels: Channels) -> Found | Missing | None:
        """None if the backend can't start."""
        if self.backend.missing():
            return None
        elsewhere = [self._case(each, channels) for each in self.elsewhere]
        neighbours = SIZES_OF_A_LARGE_LAYER if is_large(case) else EVERY_SIZE
        try:
            return find_port(case, self.session, neighbours, self.names, elsewhere)
        except CannotStart:
            return None


def _settings(compound: Compound) -> object:
    main = compound.main
    return compound.before, main and (main.op, main.settings()), compound.after


def _edits(old: Case, new: Case | None, backend: Backend) -> list[str]:
    """The arguments of B's own layer to change, if that is all that it takes."""
    if new is None or new.is_chain or old.layout != new.layout:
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
