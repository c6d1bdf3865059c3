"""Turns a mapping with `call` into a case, or into its problems."""

from __future__ import annotations

import re

from padcheck.backends.readers import CallProblem, read_call
from padcheck.core.case import Case
from padcheck.core.fields import plain
from padcheck.core.pasted import Pasted
from padcheck.core.text import quoted
from padcheck.formats.cases.spellings import keys_of, ops_taking
from padcheck.formats.cases.translated import OF_THE_WEIGHTS, TranslatedEntry
from padcheck.ops.registry import CASES

_LINE_END = re.compile(r"""('[^'\n]*'|"[^"\n]*")|(#.*|\\)?\n""")
"""On one line, a comment would hide the rest of the call. Strings match so that they are kept."""


def _beside_a_call() -> dict[str, str]:
    known = {spelling: key for op in CASES.values() for spelling, key in keys_of(op).items()}
    allowed = {*Case.model_fields, *OF_THE_WEIGHTS} - {"op"}
    return {spelling: key for spelling, key in known.items() if key in allowed} | {"call": "call"}


class CallEntry(TranslatedEntry):
    @property
    def classes(self) -> list[type[Case] | None]:
        return []

    def known_keys(self) -> dict[str, str]:
        return _beside_a_call()

    def default_keys(self) -> dict[str, str]:
        return _beside_a_call()

    def _unknown_key(self, spelling: str, op: str) -> str | None:
        if plain(spelling) in ("op", "steps"):
            return "call is given too; keep one of them"
        if ops_taking(spelling):
            return (
                "can't stand beside call; write it as an argument of the call, or give op and the "
                "keys that padcheck explain shows"
            )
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
        meant = self.with_tensors(read)
        case = self.restated(meant, "call", self.problems, default_name) if self.ok else None
        one_line = _LINE_END.sub(lambda found: found[1] or " ", text).strip()
        pasted = Pasted(one_line, read.framework, site.beside, read.settles_ties, read.has_bias)
        return case and case.read_from(pasted, read.warnings)
