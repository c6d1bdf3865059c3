"""From a model's layers to the cases that stand for them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from padcheck.backends.model import Layers, ModelLayer, Unreadable
from padcheck.core.case import Case
from padcheck.core.text import counted
from padcheck.drivers.audit.cases import Cases, Form

LONGEST_NAME = 100

Place = tuple[str, int]
"""A node's name, and which of the layers with that name it is."""


@dataclass(frozen=True)
class Merged:
    """Layers that make the same case, at every size that is audited."""

    name: str
    layers: tuple[ModelLayer, ...]
    form: Form
    at_sizes: Mapping[int, ModelLayer] = field(default_factory=dict)
    """The first of them, by the model's input size, wherever it can be read."""
    input_size: int | None = None
    """Where `layers` are at another size than the model's own."""
    not_on: frozenset[str] = frozenset()
    """The backends on which another case stands for them."""

    @property
    def nodes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(layer.node for layer in self.layers))

    def in_form(self, **changes: bool) -> Merged:
        return replace(self, form=self.form._replace(**changes))


class Plan:
    def __init__(self, layers: Layers, at_sizes: Mapping[int, Layers], form: Form) -> None:
        self.cases = Cases()
        self._form, self._former_nodes = form, layers.former_names
        self._names: set[str] = set()
        self.unread = list(dict.fromkeys(layers.unread))
        own = self._by_place(layers, self.unread)
        others = {size: self._by_place(each, []) for size, each in at_sizes.items()}
        groups: dict[tuple[int, ...], list[Place]] = {}
        for place, layer in own.items():
            twins = [layer, *[each.get(place) for each in others.values()]]
            # A chain has no type, so the layer alone must be the same too.
            forms = [form, form._replace(fused=False)] if layer.before else [form]
            cases = [twin and self.cases.if_any(twin, each) for twin in twins for each in forms]
            groups.setdefault(tuple(map(id, cases)), []).append(place)
        self.merged: list[Merged] = []
        for first, *rest in groups.values():
            sized = {size: each[first] for size, each in others.items() if first in each}
            alike = tuple(own[place] for place in (first, *rest))
            self.merged.append(Merged(self.name_for(first[0]), alike, form, sized))

    def case(self, merged: Merged) -> Case:
        """Without its name, so that it is the very same object wherever it is the same."""
        return self.cases.of(merged.layers[0], merged.form)

    def sized_cases(self, merged: Merged) -> dict[int, Case]:
        cases = {size: self.cases.if_any(at, merged.form) for size, at in merged.at_sizes.items()}
        return {size: case for size, case in cases.items() if case}

    def named_case(self, merged: Merged) -> Case:
        where = f", at input size {merged.input_size}" if merged.input_size else ""
        nodes = merged.nodes
        description = f"Stands for {counted(len(nodes), 'node')}{where}: {', '.join(nodes)}"
        case = self.case(merged).model_copy(
            update={"name": merged.name, "description": description}
        )
        return case.read_from(case.call)  # Its warnings are for someone who pasted the call.

    def at_size(self, merged: Merged, size: int) -> Merged:
        """The same layers as a case of their own, at another input size."""
        layers = [merged.at_sizes[size]._replace(node=node) for node in merged.nodes]
        name = self.unused(f"{merged.name}-at-{size}")
        return replace(merged, name=name, layers=tuple(layers), input_size=size)

    def name_for(self, node: str) -> str:
        """After the first node, so that a baseline outlasts changes to other layers."""
        return self.unused(_stem(node))

    def former_names(self, reported: Iterable[Merged]) -> dict[str, str]:
        """The name of each case, by any that the first release may have given it."""
        names = {}
        for merged in reported:
            where = f"-at-{merged.input_size}" if merged.input_size else ""
            for former in filter(None, map(self._former_nodes.get, merged.nodes)):
                names[_stem(former) + where] = merged.name
        return names

    def unused(self, stem: str) -> str:
        numbered = (f"{stem}-{number}" for number in range(2, len(self._names) + 3))
        name = (
            stem if stem not in self._names else next(n for n in numbered if n not in self._names)
        )
        self._names.add(name)
        return name

    def _by_place(self, layers: Layers, unread: list[tuple[str, str]]) -> dict[Place, ModelLayer]:
        """Those that make a case."""
        found: dict[Place, ModelLayer] = {}
        seen: Counter[str] = Counter()
        for layer in layers.read:
            seen[layer.node] += 1
            if layer.before and not self.cases.if_any(layer, self._form):
                layer = layer._replace(before=None)
            try:
                self.cases.of(layer, self._form._replace(fused=False))
                found[layer.node, seen[layer.node]] = layer
            except Unreadable as reason:
                unread.append((layer.node, str(reason)))
        return found


def _stem(node: str) -> str:
    """It is safe in a file's name. A converter joins fused nodes' names with ;."""
    words = re.findall(r"\w+(?:\.\w+)*", node.split(";")[0])
    return "-".join(words)[:LONGEST_NAME].rstrip("-.") or "layer"
