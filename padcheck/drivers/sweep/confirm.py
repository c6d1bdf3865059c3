"""Proves a suspicion: shrinks an example with its cause held fixed, then runs it alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.diagnosis import MEASURED, UNKNOWN, UNSETTLED
from padcheck.core.results import Result
from padcheck.drivers.sweep.findings import Proof, Suspicion
from padcheck.drivers.sweep.order import smaller_cases
from padcheck.drivers.sweep.tally import Example, refusal_pattern
from padcheck.engine.judge import live_result
from padcheck.engine.workers.session import Session

# Each try at a crash costs a start, and each try at a hang costs the timeout.
_TRIES = {"crash": 8, "timeout": 0}
_USUAL_TRIES = 150


class Confirmer(NamedTuple):
    session: Session
    """With the backend's default settings."""
    shrinks: bool

    def prove(self, suspicion: Suspicion, examples: list[Example]) -> Proof | None:
        """Measuring takes many calls and changes no grouping, so only a proof is measured."""
        with self.session.without_measuring():
            proof = self._proof(suspicion, examples)
        if proof and proof.result.cause == UNKNOWN and proof.result.output:
            measured = live_result(proof.example.case(), self.session, alone=True)
            if measured.cause in (MEASURED, UNKNOWN):
                return proof._replace(result=measured)
        return proof

    def _proof(self, suspicion: Suspicion, examples: list[Example]) -> Proof | None:
        results: dict[Example, Result] = {}
        # A case on which only this cause fits is worth more than a smaller one that several fit.
        for sole_cause, example in product((True, False), examples):
            if example not in results:
                results[example] = live_result(example.case(), self.session)
            holds = partial(_bears_out, suspicion, sole_cause)
            if holds(results[example]):
                shrunk = Example.of(self._shrunk(example.case(), suspicion, holds))
                for case in map(Example.case, dict.fromkeys([shrunk, example])):
                    if holds(result := live_result(case, self.session, alone=True)):
                        return Proof(Example.of(case), result)
        failing = [example for example, result in results.items() if result.is_mismatch]
        if suspicion.cause != UNKNOWN or not failing:
            return None
        # These failures share no proven cause, though an example may have one of its own.
        result = live_result(case := failing[0].case(), self.session, alone=True)
        if result.fault is None:
            return None
        own = "" if result.cause == UNKNOWN else f"this case alone has cause {result.cause}: "
        diagnosis = result.fault.diagnosis._replace(sentence=own + result.message)
        fault = result.fault._replace(diagnosis=diagnosis, claim=UNSETTLED)
        return Proof(Example.of(case), replace(result, fault=fault))

    def _shrunk(self, case: Case, suspicion: Suspicion, holds: Callable[[Result], bool]) -> Case:
        tries = _TRIES.get(suspicion.verdict, _USUAL_TRIES) if self.shrinks else 0
        while True:
            for candidate in smaller_cases(case):
                if (tries := tries - 1) < 0:
                    return case
                keeps_output = candidate.has_output or not case.has_output
                if keeps_output and holds(live_result(candidate, self.session)):
                    case = candidate
                    break
            else:
                return case


def _bears_out(suspicion: Suspicion, sole_cause: bool, result: Result) -> bool:
    verdicts = [suspicion.verdict] if suspicion.verdict else ["shape", "value"]
    refusal = refusal_pattern(result.said) if result.verdict == "error" else ""
    causes = {*result.causes, *result.other_causes}
    fits = causes == {suspicion.cause} if sole_cause else suspicion.cause in causes
    return fits and result.verdict in verdicts and refusal == suspicion.refusal
