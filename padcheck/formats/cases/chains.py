"""Turns a mapping with `steps` into a chain, or into its problems."""

from __future__ import annotations

from collections.abc import Collection

from padcheck.core.case import Case, Keys
from padcheck.core.fields import plain
from padcheck.core.layout import input_keys
from padcheck.formats.cases.entries import Entry, unknown_key
from padcheck.formats.cases.spellings import keys_of, ops_taking
from padcheck.formats.yaml_tree import Map, Problems
from padcheck.ops.chain.case import MOST_STEPS, NO_GRADIENT, WHOLE_CASE_KEYS, ChainCase
from padcheck.ops.registry import build_case

_GRADIENT_KEYS = ("grad", "cotangent")


def entry_for(written: Map, defaults: Map, problems: Problems) -> Entry:
    """A case's own `op` or `steps` decides what it is, and only then the defaults'."""
    own, inherited = ({plain(key) for key in each} for each in (written, defaults))
    if "op" in own and _has_numbers_for_steps(written):
        return Entry(written, defaults, problems)
    is_chain = "steps" in own or ("steps" in inherited and "op" not in own)
    return (ChainEntry if is_chain else Entry)(written, defaults, problems)


def _has_numbers_for_steps(written: Map) -> bool:
    """Then the word is a slip for stride, and no chain is meant."""
    given = next((value for key, value in written.items() if plain(key) == "steps"), None)
    return isinstance(given[0] if isinstance(given, list) and given else given, int)


def _without(keys: Map, unwanted: Collection[str]) -> Map:
    """Leaves out every spelling of the `unwanted` keys of a chain."""
    kept = Map(keys.line)
    for spelling, value in keys.items():
        if keys_of(ChainCase).get(plain(spelling)) not in unwanted:
            kept.put(spelling, value, keys.lines[spelling])
    return kept


class ChainEntry(Entry):
    def __init__(self, written: Map, defaults: Map, problems: Problems) -> None:
        super().__init__(written, _without(defaults, ("op", *_GRADIENT_KEYS)), problems)
        self.op = ChainCase
        self._step_defaults = _without(defaults, {*WHOLE_CASE_KEYS, "steps"})
        self._steps: list[StepEntry] = []

    @property
    def classes(self) -> list[type[Case] | None]:
        return [ChainCase, *[step.op for step in self._steps]]

    def read(self, default_name: str) -> Case | None:
        self._gather("chain")
        keys = {"name": default_name, **self._restated()}
        if plain(str(keys.pop("op", "chain"))) != "chain":
            self.complain("op", "steps is given too; move op and its keys into a step")
        if steps := self._read_steps(keys.pop("steps", None)):
            keys["steps"] = steps
        else:
            self.reported_elsewhere.add("steps")
        return self._validate(ChainCase, keys)

    def _unknown_key(self, spelling: str, op: str) -> str | None:
        if ops_taking(spelling):
            return "belongs to one op; move it into that step"
        return unknown_key(spelling, op)

    def _read_steps(self, listed: object) -> list[Case]:
        """Empty if any has a problem. Past that one, only the keys' names can be checked."""
        if (
            not isinstance(listed, list)
            or not listed
            or not all(isinstance(s, Map) for s in listed)
        ):
            if listed is not None:
                self.complain(
                    "steps", "needs a list; start each step with '- ', then op and its keys"
                )
            return []
        if len(listed) > MOST_STEPS:
            self.complain(
                "steps", f"{len(listed):,} steps, past the limit of {MOST_STEPS}; use fewer"
            )
            return []
        steps: list[Case] = []
        given = self._first_input()
        for number, written in enumerate(listed, 1):
            self._steps.append(
                entry := StepEntry(number, written, self._step_defaults, self.problems)
            )
            step = entry.read_on(given, is_last=number == len(listed))
            if step:
                steps.append(step)
            given = input_keys(step.y_shape, step.layout) if step else None
        return steps if len(steps) == len(listed) else []

    def _first_input(self) -> Keys | None:
        """None if the shape or the layout has a problem, which the whole chain then reports."""
        head = {key: self.keys[key] for key in ("shape", "layout") if key in self.keys}
        try:
            # Padding by nothing takes any input, so it fails only for the input's own sake.
            unchanged = build_case(head | {"op": "pad", "pad": 0})
        except ValueError:
            return None
        return {"shape": unchanged.shape, "layout": unchanged.layout}


class StepEntry(Entry):
    def __init__(self, number: int, written: Map, defaults: Map, problems: Problems) -> None:
        self.number = number
        own = _without(written, {*WHOLE_CASE_KEYS, "steps"})
        super().__init__(own, defaults, problems)
        for spelling in written.keys() - own.keys():
            self.report(written.lines[spelling], spelling, _misplaced(spelling))

    def report(self, line: int, key: str, message: str) -> None:
        super().report(line, f"step {self.number}: {key}", message)

    def _unknown_key(self, spelling: str, op: str) -> str | None:
        return unknown_key(spelling, op, barred={*WHOLE_CASE_KEYS, "steps"})

    def read_on(self, given: Keys | None, is_last: bool) -> Case | None:
        """`given` has the shape and layout of the step's input, if those are known."""
        if given is None:
            self._gather(self._read_op()[0])
            return None
        self.written.put("shape", list(given["shape"]), self.written.line)
        self.written.put("layout", given["layout"], self.written.line)
        step = self.read("step")
        if step is not None and not step.has_output and not is_last:
            why = step.why_no_output()
            self.complain(why.key, f"no output: {why}; only the last step may have none")
        return step if self.ok else None


def _misplaced(spelling: str) -> str:
    key = keys_of(ChainCase)[plain(spelling)]
    if key == "steps":
        return "steps can't be nested; list them one after another"
    if key in _GRADIENT_KEYS:
        return NO_GRADIENT
    return "belongs to the whole case; move it out of the step"
