"""From a model's layers to the cases that stand for them."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import yaml

from padcheck.backends.model import Layers, ModelLayer, Unreadable
from padcheck.core.case import Case
from padcheck.core.text import counted
from padcheck.drivers.audit.cases import case_from, file_keys_of
from padcheck.formats.cases.write import case_keys

LONGEST_NAME = 100

Place = tuple[str, int]
"""A node's name, and which of the layers with that name it is."""


@dataclass(frozen=True)
class Merged:
    """Layers that are identical, at every size that is audited."""

    case: Case
    nodes: tuple[str, ...]
    at_sizes: dict[int, Case] = field(default_factory=dict)
    """By the model's input size, wherever the layers can be read."""
    input_size: int | None = None
    """Where `case` is at another size than the model's own."""


class Plan:
    def __init__(self, layers: Layers, at_sizes: Mapping[int, Layers], keep_channels: bool) -> None:
        self._keep_channels = keep_channels
        self.is_reduced = False
        self._built: dict[str, Case] = {}
        self._distinct: dict[str, Case] = {}
        self._names: set[str] = set()
        self.unread = list(dict.fromkeys(layers.unread))
        own = self._cases(layers, self.unread)
        others = {size: self._cases(each, []) for size, each in at_sizes.items()}
        groups: dict[tuple[int, ...], list[Place]] = {}
        for place, case in own.items():
            twins = [case, *[cases.get(place) for cases in others.values()]]
            groups.setdefault(tuple(map(id, twins)), []).append(place)
        self.merged: list[Merged] = []
        for places in groups.values():
            first, nodes = places[0], tuple(dict.fromkeys(node for node, _ in places))
            sized = {size: cases[first] for size, cases in others.items() if first in cases}
            self.merged.append(
                Merged(self._named(own[first], _slug(nodes[0]), nodes), nodes, sized)
            )

    def at_size(self, merged: Merged, size: int) -> Merged:
        """The same layers as a case of their own, at another input size."""
        name = f"{merged.case.name}-at-{size}"
        case = self._named(merged.at_sizes[size], name, merged.nodes, f", at input size {size}")
        return Merged(case, merged.nodes, merged.at_sizes, size)

    def _cases(self, layers: Layers, unread: list[tuple[str, str]]) -> dict[Place, Case]:
        cases: dict[Place, Case] = {}
        seen: Counter[str] = Counter()
        for layer in layers.read:
            node = layer.node
            seen[node] += 1
            try:
                cases[node, seen[node]] = self._case(layer)
            except Unreadable as reason:
                unread.append((node, str(reason)))
        return cases

    def _case(self, layer: ModelLayer) -> Case:
        """Identical layers give the very same object, however each spells its defaults."""
        if (spelling := json.dumps(whole := file_keys_of(layer, whole=True))) not in self._built:
            keys = file_keys_of(layer, self._keep_channels)
            self.is_reduced |= keys != whole
            case = case_from(keys)
            calls = [call.text for call in case.calls_by_step.values()]
            self._built[spelling] = self._distinct.setdefault(repr((case.meaning(), calls)), case)
        return self._built[spelling]

    def _named(self, case: Case, stem: str, nodes: tuple[str, ...], where: str = "") -> Case:
        """Named after the first node, so that a baseline outlasts changes to other layers."""
        numbered = (f"{stem}-{number}" for number in range(2, len(self._names) + 3))
        name = (
            stem if stem not in self._names else next(n for n in numbered if n not in self._names)
        )
        self._names.add(name)
        description = f"Stands for {counted(len(nodes), 'node')}{where}: {', '.join(nodes)}"
        return case.model_copy(update={"name": name, "description": description})


def _slug(node: str) -> str:
    """A name that is safe in a file's name. A converter joins fused nodes' names with ;."""
    words = re.findall(r"\w+(?:\.\w+)*", node.split(";")[0])
    return "-".join(words)[:LONGEST_NAME].rstrip("-.") or "layer"


def cases_yaml(cases: Sequence[Case]) -> str:
    keys = {"cases": [case_keys(case) for case in cases]}
    return yaml.safe_dump(keys, sort_keys=False, default_flow_style=None, allow_unicode=True)
