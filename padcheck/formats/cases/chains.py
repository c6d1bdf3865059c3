"""Turns a mapping with `steps` into a chain, or into its problems."""

from __future__ import annotations

from collections.abc import Collection

from padcheck.core.case import WHOLE_CASE_KEYS, Case, Keys
from padcheck.core.fields import plain
from padcheck.core.layout import input_keys
from padcheck.formats.cases.calls import CallEntry
from padcheck.formats.cases.entries import Entry, unknown_key
from padcheck.formats.cases.named import NamedEntry
from padcheck.formats.cases.spellings import keys_of, ops_taking
from padcheck.formats.yaml_tree import Map, Problems
from padcheck.ops.chain.case import MOST_STEPS, NO_GRADIENT, ChainCase
from padcheck.ops.registry import OPS, build_case

_GRADIENT_KEYS = ("grad", "cotangent")
_NOT_IN_A_STEP = {*WHOLE_CASE_KEYS, "steps"}
_POOLS_TWICE = "an unpool's step has its max pool in it already; remove the step before this one"


def entry_for(
    written: Map, defaults: Map, problems: Problems, barred: Collection[str] = ()
) -> Entry:
    """A case's own `op`, `steps` or `call` decides what it is, and only then the defaults'."""
    own, inherited = ({plain(key) for key in each} for each in (written, defaults))
    deciding = own & {"op", "steps", "call"} or inherited
    if "call" in deciding:
        return CallEntry(written, defaults, problems, barred, entry_for)
    if "steps" in deciding and not ("op" in own and _has_numbers_for_steps(written)):
        return ChainEntry(written, defaults, problems)
    name = _op_written(written, defaults)
    if isinstance(name, str) and name not in OPS:
        return NamedEntry(name, written, defaults, problems, barred, entry_for)
    return Entry(written, defaults, problems, barred)


def _op_written(*sources: Map) -> object:
    return next((each[key] for each in sources for key in each if plain(key) == "op"), None)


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
        self._step_defaults = _without(defaults, _NOT_IN_A_STEP)
        self._steps: list[StepEntry] = []

    @property
    def classes(self) -> list[type[Case] | None]:
        return [ChainCase, *[op for step in self._steps for op in step.entry.classes]]

    def takes_default(self, spelling: str) -> bool:
        in_steps = (step.entry.takes_default(spelling) for step in self._steps)
        return super().takes_default(spelling) or any(in_steps)

    def read(self, default_name: str) -> Case | None:
        self._gather("chain")
        keys = {"name": default_name, **self._restated()}
        if plain(str(keys.pop("op", "chain"))) != "chain":
            self.complain("op", "steps is given too; move op and its keys into a step")
        if steps := self._read_steps(keys.pop("steps", None)):
            keys["steps"] = steps
        else:
            self.reported_elsewhere.add("steps")
        if "layout" not in keys and self._first_is_translated:
            if steps:
                keys["layout"] = steps[0].layout
            else:
                self.reported_elsewhere.add("layout")
        case = self._validate(ChainCase, keys)
        warnings = [f"Step {n}: {w}" for n, step in enumerate(steps, 1) for w in step.warnings]
        return case and case.read_from(None, warnings)

    @property
    def _first_is_translated(self) -> bool:
        return bool(self._steps) and self._steps[0].entry.settles_layout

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
        for number, written in enumerate(listed, 1):
            self._steps.append(StepEntry(number, written, self._step_defaults, self.problems))
        given = self._first_input()
        for number, entry in enumerate(self._steps, 1):
            step = entry.read_on(given, is_last=number == len(listed))
            if step and steps and _pools_again(steps[-1], step):
                entry.entry.complain("call", _POOLS_TWICE)
                step = None
            if step:
                steps.append(step)
            given = input_keys(step.y_shape, step.layout) if step else None
        return steps if len(steps) == len(listed) else []

    def _first_input(self) -> Keys | None:
        """None if the shape or the layout has a problem, which the whole chain then reports."""
        head = {key: self.keys[key] for key in ("shape", "layout") if key in self.keys}
        if self._first_is_translated and head.keys() == {"shape"}:
            return head  # The framework's own words settle the layout.
        try:
            # Padding by nothing takes any input, so it fails only for the input's own sake.
            unchanged = build_case(head | {"op": "pad", "pad": 0})
        except ValueError:
            return None
        return {"shape": unchanged.shape, "layout": unchanged.layout}


class StepEntry:
    def __init__(self, number: int, written: Map, defaults: Map, problems: Problems) -> None:
        problems = problems.relabelled(lambda key: f"step {number}: {key}")
        own = _without(written, _NOT_IN_A_STEP)
        for spelling in written.keys() - own.keys():
            problems.add(written.lines[spelling], spelling, _misplaced(spelling))
        self.entry = entry_for(own, defaults, problems, _NOT_IN_A_STEP)

    def read_on(self, given: Keys | None, is_last: bool) -> Case | None:
        """`given` has the shape and layout of the step's input, if those are known."""
        entry = self.entry
        if given is None:
            entry.check_names()
            return None
        for key, value in given.items():
            entry.written.put(
                key, list(value) if type(value) is tuple else value, entry.written.line
            )
        step = entry.read("step")
        if step is not None and step.is_chain:
            entry.complain(
                "call" if step.call else "op",
                "is several steps itself; give it as a case of its own",
            )
        elif step is not None and not step.has_output and not is_last:
            why = step.why_no_output()
            entry.complain(why.key, f"no output: {why}; only the last step may have none")
        return step if entry.ok else None


def _pools_again(before: Case, step: Case) -> bool:
    """A pasted unpool brings a pool of its own, so one before it is surely meant to be that one."""
    return bool(step.call) and step.starts_with == before.op


def _misplaced(spelling: str) -> str:
    key = keys_of(ChainCase)[plain(spelling)]
    if key == "steps":
        return "steps can't be nested; list them one after another"
    if key in _GRADIENT_KEYS:
        return NO_GRADIENT
    return "belongs to the whole case; move it out of the step"
