"""A case in a framework's own words, which is read by restating it in padcheck's."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from padcheck.backends.readers import Read, Site
from padcheck.core.case import Case, Keys
from padcheck.core.fields import counts_in, flatten
from padcheck.formats.cases.entries import Entry
from padcheck.formats.yaml_tree import Map, Problems
from padcheck.ops.registry import CASES

OF_THE_WEIGHTS = ("filter", "out_channels", "weights", "bias")
"""The only keys of an op that can stand beside a call, since they describe its tensors."""

MakeEntry = Callable[[Map, Map, Problems, Collection[str]], Entry]


def as_written(keys: Mapping[str, Any], line: int) -> Map:
    written = Map(line)
    for key, value in keys.items():
        if isinstance(value, tuple | list):
            value = [as_written(v, line) if isinstance(v, Mapping) else v for v in value]
        written.put(key, value, line)
    return written


class TranslatedEntry(Entry):
    settles_layout = True

    def __init__(
        self,
        written: Map,
        defaults: Map,
        problems: Problems,
        barred: Collection[str],
        make_entry: MakeEntry,
    ) -> None:
        """`make_entry` reads padcheck's own keys, of one op or of steps."""
        super().__init__(written, defaults, problems, barred)
        self.make_entry = make_entry

    def site(self) -> Site | None:
        """None if the shape or layout has a problem, which is then reported."""
        if "shape" not in self.keys:
            self.complain("shape", "missing; add the input's, as the framework takes it")
            return None
        head = Map(self.keys.line)
        for key in self.keys.keys() & {"shape", "layout"}:
            head.put(self.spelled[key], self.keys[key], self.keys.lines[key])
        shape = self.keys["shape"]
        if "layout" not in self.keys and isinstance(shape, list) and 2 < len(shape) < 6:
            head.put("layout", "channels_first", self.keys.line)
        # Padding by nothing takes any input, so it fails only for the input's own sake.
        head.put("op", "pad", head.line)
        head.put("pad", 0, head.line)
        if (case := Entry(head, Map(), self.problems).read("input")) is None:
            self.ok = False
            return None
        self._drop_overruled_defaults(case.rank)
        return Site(case.shape, case.layout if "layout" in self.keys else None, self._beside())

    def _drop_overruled_defaults(self, rank: int) -> None:
        """A default gives way to the case's own key for the same thing, as size does to scale."""
        own = {key: value for key, value in self.keys.items() if not self.is_inherited(key)}
        rivals = [self.op.rival_keys if self.op else (), ("filters", "out_channels")]
        if any(len(counts_in(own.get(key))) == rank + 2 for key in ("filter", "filters")):
            rivals.append(("filter", "filters", "out_channels"))
        for group in rivals:
            for key in set(group) - own.keys() if own.keys() & group else ():
                self.keys.pop(key, None)

    def _beside(self) -> Keys:
        """Those with problems are left out here, and reported with the other keys."""
        beside: Keys = {}
        filters = counts_in(self.keys.get("filters"))
        if filter := counts_in(self.keys.get("filter")) or (len(filters) > 1 and filters):
            beside["filter"] = filter
        if outputs := counts_in(self.keys.get("out_channels")):
            beside["out_channels"] = outputs[0]
        with suppress(ValueError):
            beside["nesting"] = flatten(self.keys.get("weights"))[1]
        return beside

    def restated(self, meant: Keys, source: str, problems: Problems, name: str) -> Case | None:
        """The case of `meant`, which the key `source` gave, and of the user's own `keys`."""
        written = as_written(meant, self.keys.lines[source])
        for key, value in self.keys.items():
            if key not in (source, "layout"):
                written.pop(key, None)
                written.put(self.spelled[key], value, self.keys.lines[key])
        own = {self.spelled[key] for key in self.keys} - {self.spelled[source]}
        derived = problems.relabelled(
            lambda key: (
                key if key.partition(".")[0] in own | {"expect"} else f"{source}: read as {key}"
            )
        )
        return self.make_entry(written, Map(), derived, self.barred).read(name)

    def with_tensors(self, read: Read) -> Keys:
        """Hands each key about the weights to what takes it. A default may reach nothing."""
        meant = dict(read.keys)
        steps = meant["steps"] = [dict(step) for step in meant.get("steps", [])]
        weighted = [
            each for each in steps or [meant] if "weights" in CASES[each["op"]].model_fields
        ]
        for key in [key for key in OF_THE_WEIGHTS if key in self.keys]:
            if (problem := misfit(key, self.keys[key], read, len(weighted))) is None:
                if key in ("weights", "bias") and not steps:
                    continue
                for each in {"weights": weighted, "bias": weighted[-1:]}.get(key, []):
                    each[key] = self.keys[key]
            elif not self.is_inherited(key):
                self.complain(key, problem)
            del self.keys[key]
        if not steps:
            del meant["steps"]
        return meant


def misfit(key: str, value: object, read: Read, weighted_steps: int) -> str | None:
    if key in ("filter", "out_channels"):
        return None if read.sized_from_beside else "the call settles that; remove it"
    if not weighted_steps:
        return "the call has no weights; remove it"
    if key == "weights" and any(key in each for each in read.keys.get("steps", [read.keys])):
        return "the call has weights of its own; remove it"
    if key == "bias" and value is not None and not read.has_bias:
        return "the call adds no bias; remove it, or give the call one"
    if key == "weights" and weighted_steps > 1 and not isinstance(value, str):
        return "the call has several sets of weights; use ramp or ones, or write it as steps"
    return None
