"""Proves a suspicion: shrinks an example with its cause held fixed, then runs it alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from enum import Enum, auto
from functools import partial

from padcheck.core.case import Case
from padcheck.core.diagnosis import EARLIER_CALLS, UNKNOWN, UNNAMED_CAUSES, UNSETTLED
from padcheck.core.results import Result
from padcheck.drivers.sweep.batching import short_wait
from padcheck.drivers.sweep.boundary import Boundary, boundary_of
from padcheck.drivers.sweep.sequences import after, result_after, shortest_sequence
from padcheck.drivers.sweep.shrinking import Shrunk, Tried, bears_out, diagnosed, shrunk, suspected
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.drivers.sweep.suspicions import Lead, Proof, Suspicion
from padcheck.drivers.sweep.tally import Example
from padcheck.engine.judge import live_result, run_trial
from padcheck.engine.workers.session import Session
from padcheck.ops.registry import traits_of

# Each try at a crash costs a start, and each try at a hang costs a wait.
_TRIES = {"crash": 8, "timeout": 0}
_USUAL_TRIES, _SLOW_TRIES = 150, 30
_MEASURED_TRIES = 20
_LONGEST_HISTORY = 256
_DESCRIPTION = ("verdict", "cause", "gist")


class Care(Enum):
    HASTY = auto()
    """One example of each cause is diagnosed as it is, in the worker that checked the chunks."""
    ALONE = auto()
    """One of each rank is, and the best is run alone, with the backend's default settings."""
    FULL = auto()
    """It is shrunk first, and its boundary is tested."""


class Confirmer:
    """A sweep's examiner. Measuring takes many calls, so only a proof is measured."""

    def __init__(self, session: Session, care: Care, space: Space, may_hang: bool = False) -> None:
        self.session, self.care, self.space, self.may_hang = session, care, space, may_hang
        self.leads: list[Lead] = []
        self.proofs: dict[Lead, Proof | None] = {}
        self._results: dict[Example, Result] = {}

    def lead(self, suspicion: Suspicion, examples: Sequence[Example]) -> Lead | None:
        with self._waiting_for(suspicion):
            lead = self._borrowed(suspicion) or self._lead(suspicion, examples)
        if lead:
            self.leads.append(lead)
        return lead

    def proof(self, lead: Lead) -> Proof | None:
        if lead not in self.proofs:
            with self.session.without_measuring(), self._waiting_for(lead.suspicion):
                is_sequel = lead.suspicion.cause == EARLIER_CALLS
                proof = self._sequel(lead.example) if is_sequel else self._proof(lead)
            if proof and lead.suspicion.verdict == proof.result.verdict == "timeout":
                proof = proof._replace(result=self._with_both_waits(proof.result))
            is_unexplained = proof and proof.result.cause == UNKNOWN and proof.result.output
            if proof and is_unexplained and self.care is not Care.HASTY:
                proof = self._measured(lead.suspicion, proof)
            self.proofs[lead] = proof
        return self.proofs[lead]

    def _waiting_for(self, suspicion: Suspicion) -> AbstractContextManager[None]:
        """The sweep has waited out the whole timeout for a hang already."""
        return self._waiting(briefly=suspicion.verdict == "timeout")

    def _with_both_waits(self, result: Result) -> Result:
        """The example was waited for briefly, so it may yet answer within the whole timeout."""
        timeout, explanation = self.session.timeout, result.explanation
        if explanation is None or short_wait(timeout) == timeout:
            return result
        sentence = f"{result.message}; it or a like case gave none in {timeout:g} s"
        diagnosis = explanation.diagnosis._replace(sentence=sentence)
        return replace(result, explanation=explanation._replace(diagnosis=diagnosis))

    def _waiting(self, briefly: bool) -> AbstractContextManager[None]:
        timeout = self.session.timeout
        return self.session.waiting(short_wait(timeout) if briefly else timeout)

    def _shrunk(self, case: Case, try_out: Callable[[Case], Tried], tries: int) -> Shrunk:
        with self._exploring():
            return shrunk(case, try_out, tries)

    def _exploring(self) -> AbstractContextManager[None]:
        """A case that is only tried on the way isn't worth the whole timeout, if some hang."""
        return self._waiting(briefly=self.may_hang)

    def _borrowed(self, suspicion: Suspicion) -> Lead | None:
        """In haste, a named cause that holds at one rank is taken to hold at the others."""
        if self.care is not Care.HASTY or suspicion.cause == UNKNOWN:
            return None
        alike = (e for e in self.leads if e.suspicion._replace(rank=suspicion.rank) == suspicion)
        return next((lead._replace(suspicion=suspicion) for lead in alike), None)

    def _lead(self, suspicion: Suspicion, examples: Sequence[Example]) -> Lead | None:
        if suspicion.cause == EARLIER_CALLS:
            return Lead(suspicion, examples[0], is_sole=True)
        for example in examples:
            holds = partial(bears_out, suspicion, example.case(), self._result(example))
            if holds(is_sole=False):
                return Lead(suspicion, example, holds(is_sole=True))
        failing = [example for example in examples if self._result(example).is_mismatch]
        if suspicion.cause == UNKNOWN and failing:
            return Lead(suspicion, failing[0], is_sole=False)
        return None

    def _result(self, example: Example) -> Result:
        if example not in self._results:
            with self.session.without_measuring():
                self._results[example] = live_result(example.case(), self.session)
        return self._results[example]

    def _alone(self, case: Case) -> Result:
        return live_result(case, self.session, alone=self.care is not Care.HASTY)

    def _proof(self, lead: Lead) -> Proof | None:
        suspicion, case, first = lead.suspicion, lead.example.case(), self._result(lead.example)

        def holds(case: Case, result: Result) -> bool:
            # The docs may settle a case, and say nothing of a smaller one.
            keeps_kind = result.kind == first.kind or first.kind != "bug"
            return keeps_kind and bears_out(suspicion, case, result, lead.is_sole)

        if holds(case, first):
            if self.care is Care.HASTY:
                return Proof(lead.example, first, Boundary([traits_of(case)]))
            if suspicion.cause == UNKNOWN and run_trial(case, self.session, True).verdict == "ok":
                return None
            tried: list[Case] = []
            for each in self._ever_less_shrunk(lead, holds):
                if each.case not in tried and holds(each.case, result := self._alone(each.case)):
                    return Proof(Example.of(each.case), result, self._boundary(suspicion, each))
                tried.append(each.case)
        return self._unshared(lead.example) if suspicion.cause == UNKNOWN else None

    def _ever_less_shrunk(
        self, lead: Lead, holds: Callable[[Case, Result], bool]
    ) -> Iterator[Shrunk]:
        """The quick test may lead to a case that a whole diagnosis reads in another way."""
        usual = _SLOW_TRIES if self.session.backend.slow else _USUAL_TRIES
        case, tries = lead.example.case(), _TRIES.get(lead.suspicion.verdict, usual)
        if self.care is Care.FULL:
            yield self._shrunk(case, partial(suspected, self.session, lead.suspicion, True), tries)
            yield self._shrunk(case, partial(diagnosed, self.session, holds), tries)
        yield Shrunk(case, [])

    def _sequel(self, example: Example) -> Proof | None:
        if self.care is Care.HASTY:
            return None
        case, (stream, position, _) = example.case(), example.place
        history = self.space.cases(Chunk(stream, max(position - _LONGEST_HISTORY, 0), position))
        earlier = shortest_sequence(case, list(history), self.session)
        if not earlier or (trial := after(earlier, case, self.session)) is None:
            return None
        result = result_after(earlier, trial, self.session.backend)
        return Proof(example, result, Boundary([traits_of(case)]), tuple(map(Example.of, earlier)))

    def _unshared(self, example: Example) -> Proof | None:
        """These failures share no proven cause, though an example may have one of its own."""
        result = self._alone(example.case())
        if result.explanation is None:
            return None
        own = (
            "" if result.cause in UNNAMED_CAUSES else f"this case alone has cause {result.cause}: "
        )
        diagnosis = result.explanation.diagnosis._replace(sentence=own + result.message)
        claim = UNSETTLED if own else result.explanation.claim
        explanation = result.explanation._replace(diagnosis=diagnosis, claim=claim)
        return Proof(example, replace(result, explanation=explanation))

    def _measured(self, suspicion: Suspicion, proof: Proof) -> Proof:
        """Another rank may have another fault, so an axis goes only if the description stays."""
        case = proof.example.case()
        measured = self._alone(case)
        if measured.cause not in UNNAMED_CAUSES:
            return proof

        def is_alike(_: Case, other: Result) -> bool:
            return all(getattr(other, key) == getattr(measured, key) for key in _DESCRIPTION)

        if self.care is Care.FULL and case.rank > 1:
            less = self._shrunk(case, partial(diagnosed, self.session, is_alike), _MEASURED_TRIES)
            if less.case is not case and is_alike(less.case, result := self._alone(less.case)):
                lower = suspicion._replace(rank=less.case.rank)
                return Proof(Example.of(less.case), result, self._boundary(lower, less))
        return proof._replace(result=measured)

    def _boundary(self, suspicion: Suspicion, example: Shrunk) -> Boundary:
        if self.care is not Care.FULL or suspicion.verdict in _TRIES:
            return Boundary([traits_of(example.case)])
        try_out = partial(suspected, self.session, suspicion, True)
        with self._exploring():
            return boundary_of(example.case, example.right, lambda case: try_out(case).is_alike)
