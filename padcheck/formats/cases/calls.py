"""Turns a mapping with `call` into a case, or into its problems."""

from __future__ import annotations

from padcheck.backends.readers import CallProblem, Read, read_call
from padcheck.core.case import Case, Keys
from padcheck.core.fields import plain
from padcheck.core.pasted import Pasted
from padcheck.core.text import quoted
from padcheck.formats.cases.spellings import keys_of, ops_taking
from padcheck.formats.cases.translated import TranslatedEntry
from padcheck.ops.registry import CASES

_OF_THE_WEIGHTS = ("filter", "out_channels", "weights", "bias")
"""The only keys of an op that can stand beside a call, since they describe its tensors."""


def _beside_a_call() -> dict[str, str]:
    known = {spelling: key for op in CASES.values() for spelling, key in keys_of(op).items()}
    allowed = {*Case.model_fields, *_OF_THE_WEIGHTS} - {"op"}
    return {spelling: key for spelling, key in known.items() if key in allowed} | {"call": "call"}


class CallEntry(TranslatedEntry):
    @property
    def classes(self) -> list[type[Case] | None]:
        return []

    def takes_default(self, spelling: str) -> bool:
        return plain(spelling) in _beside_a_call()

    def known_keys(self) -> dict[str, str]:
        return _beside_a_call()

    def _unknown_key(self, spelling: str, op: str) -> str | None:
        if plain(spelling) in ("op", "steps"):
            return "call is given too; keep one of them"
        if ops_taking(spelling):
            return "can't stand beside call; write it as an argument of the call"
        return super()._unknown_key(spelling, op)

    def check_names(self) -> None:
        self._gather("")

    def read(self, default_name: str) -> Case | None:
        self._gather("")
        text, site = self.keys["call"], self.site()
        if not isinstance(text, str):
            self.complain("call", f"got {quoted(text)}; write one call, in quotes if it holds ': '")
        if site is None or not isinstance(text, str):
            return None
        try:
            read = read_call(text, site)
        except CallProblem as problem:
            self.complain("call", str(problem))
            return None
        meant = self._with_tensors(read)
        case = self.restated(meant, "call", self.problems, default_name) if self.ok else None
        pasted = Pasted(" ".join(text.split("\n")).strip(), read.framework, site.beside)
        return case and case.read_from(pasted, read.warnings)

    def _with_tensors(self, read: Read) -> Keys:
        """Hands each key about the weights to what takes it. A default may reach nothing."""
        meant = dict(read.keys)
        steps = meant["steps"] = [dict(step) for step in meant.get("steps", [])]
        weighted = [
            each for each in steps or [meant] if "weights" in CASES[each["op"]].model_fields
        ]
        for key in [key for key in _OF_THE_WEIGHTS if key in self.keys]:
            if (problem := _misfit(key, self.keys[key], read, len(weighted))) is None:
                if key in ("weights", "bias") and not steps:
                    continue
                for each in {"weights": weighted, "bias": weighted[-1:]}.get(key, []):
                    each[key] = self.keys[key]
            elif self.spelled[key] in self.written:
                self.complain(key, problem)
            del self.keys[key]
        if not steps:
            del meant["steps"]
        return meant


def _misfit(key: str, value: object, read: Read, weighted_steps: int) -> str | None:
    if key in ("filter", "out_channels"):
        return None if read.sized_from_beside else "the call settles that; remove it"
    if not weighted_steps:
        return "the call has no weights; remove it"
    if key == "bias" and value is not None and not read.has_bias:
        return "the call adds no bias; remove it, or give the call one"
    if key == "weights" and weighted_steps > 1 and not isinstance(value, str):
        return "the call has several sets of weights; use ramp or ones, or write it as steps"
    return None
