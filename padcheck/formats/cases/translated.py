"""A case in a framework's own words, which is read by restating it in padcheck's."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from padcheck.backends.readers import Site
from padcheck.core.case import Case, Keys
from padcheck.core.fields import flatten
from padcheck.formats.cases.entries import Entry
from padcheck.formats.yaml_tree import Map, Problems

MakeEntry = Callable[[Map, Map, Problems, Collection[str]], Entry]


def as_written(keys: Mapping[str, Any], line: int) -> Map:
    written = Map(line)
    for key, value in keys.items():
        if isinstance(value, tuple | list):
            value = [as_written(v, line) if isinstance(v, Mapping) else v for v in value]
        written.put(key, value, line)
    return written


class TranslatedEntry(Entry):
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
        return Site(case.shape, case.layout if "layout" in self.keys else None, self._beside())

    def _beside(self) -> Keys:
        """Those with problems are left out here, and reported with the other keys."""
        beside: Keys = {}
        for key in self.keys.keys() & {"filter", "out_channels"}:
            texts = [str(number) for number in flatten(self.keys[key])[0]]
            if texts and all(t.isdecimal() and len(t) < 12 and int(t) for t in texts):
                beside[key] = list(map(int, texts)) if key == "filter" else int(texts[0])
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
