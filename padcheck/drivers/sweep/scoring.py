"""Judges one backend's outcomes in a sweep, and counts them by symptom."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cache, partial

from padcheck.core.case import Case
from padcheck.core.diagnosis import UNKNOWN
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask
from padcheck.core.text import without_numbers
from padcheck.core.traits import refusal_mask
from padcheck.core.trial import Trial
from padcheck.core.verdict import MISMATCHES, Verdict, plainly_matches, why_valueless
from padcheck.drivers.sweep.rows import Row
from padcheck.drivers.sweep.tally import Subject, Symptom, Tally
from padcheck.engine.diagnosis.chains import diagnose_chain, trials_alone
from padcheck.engine.diagnosis.suspects import (
    AFTER_A_SEARCH,
    Suspects,
    emptying_causes,
    suspect,
    suspects_of_refusal,
)
from padcheck.ops.registry import op_of, traits_of

PATIENCE = 3
"""Searches for pairs and geometry are slow. A chunk gives like cases this many in vain."""
_FIRST_STEP_IS_WRONG = Outcome(
    "unsupported", message="a pair whose first step is wrong alone", obstacle="unchecked"
)


class Scorer:
    """For one chunk. It spares the diagnosis what like failures have already shown."""

    def __init__(self, backend: str, ask: Ask) -> None:
        self.backend, self.ask = backend, ask
        self._refusals: dict[Hashable, Suspects] = {}
        self._fruitless: Counter[Hashable] = Counter()

    def count(self, rows: list[Row], outcomes: list[list[Outcome]], tally: Tally) -> None:
        unsupported = []
        groups: list[tuple[Row, list[int], list[Outcome]]] = []
        for row, own in zip(rows, outcomes, strict=True):
            compared = []
            for twin, outcome in enumerate(own):
                if outcome.status == "unsupported":
                    unsupported.append(outcome)
                else:
                    compared.append(twin)
            if compared:
                groups += [(row, alike, own) for alike in row.ending_alike(compared, own)]
        runs = [(row.cases[one], row.data(one), own[one]) for row, (one, *_), own in groups]
        right = op_of(runs[0][0]).plainly_right(runs) if runs and rows[0].stream.seats else ()
        for number, (row, alike, own) in enumerate(groups):
            if number in right:
                self._add_checked(row.cases[alike[0]], alike, row.traits, own, tally)
            else:
                self._count(row, alike, own, tally)
        for outcome, count in Counter(unsupported).items():
            tally.add_unsupported(self.backend, outcome, count)

    def _count(self, row: Row, twins: list[int], outcomes: list[Outcome], tally: Tally) -> None:
        """The first of the twins is judged for all."""
        trial = row.trial(twins[0], outcomes[twins[0]])
        # Asking whether these cells are defined too would cost a third as much as the reference.
        is_plainly_right = plainly_matches(trial.answer, trial.outcome)
        verdict = "ok" if is_plainly_right else trial.verdict
        cases, traits = row.cases, row.traits
        if verdict != "ok" and trial.case.is_chain:
            *earlier, last = trials_alone(trial, self.ask)
            if last.verdict in MISMATCHES:
                trial, verdict = last, last.verdict
                cases, traits, outcomes = [last.case], [traits_of(last.case)], [last.outcome]
            elif any(step.verdict in MISMATCHES for step in earlier):
                return tally.add_unsupported(self.backend, _FIRST_STEP_IS_WRONG)
        case, _, answer, outcome = trial
        subject = self._add_checked(case, twins, traits, outcomes, tally)
        if verdict != "ok":
            said = without_numbers(outcome.message) if verdict == "error" else ""
            suspects_of = self._suspects(trial, verdict, traits[twins[0]])
            for twin in twins:
                own, its_traits = cases[twin], traits[twin]
                symptom = Symptom(verdict, said, *suspects_of(own, its_traits), own.rank)
                failures = tally.failures[subject, symptom]
                failures.add(own, its_traits, outcomes[twin].shape, row.place(twin))
        elif not is_plainly_right and (valueless := why_valueless(answer, outcome)):
            tally.accounts[self.backend].valueless[valueless] += len(twins)

    def _add_checked(
        self, case: Case, twins: list[int], traits: list[int], outcomes: list[Outcome], tally: Tally
    ) -> Subject:
        subject = Subject(self.backend, case.chain[-1].op, case.grad or "", case.dtype)
        checked = tally.checked[subject]
        for twin in twins:
            checked[traits[twin]] = checked.get(traits[twin], 0) + 1
            for remark in outcomes[twin].remarks:
                tally.accounts[self.backend].remarks[remark] += 1
        return subject

    def _suspects(
        self, trial: Trial, verdict: Verdict, traits: int
    ) -> Callable[[Case, int], Suspects]:
        """For the trial's case, and for each twin that ended as it did."""
        case, _, _, outcome = trial
        if case.is_chain:
            causes = diagnose_chain(trial, self.ask, 0).causes[:1]
            found = Suspects(() if causes == (UNKNOWN,) else causes, 1)
        elif outcome.status == "error" and not case.grad:
            return partial(self._of_refusal, outcome, cache(partial(emptying_causes, trial)))
        else:
            found = self._searched(trial, (verdict, traits & refusal_mask()))
        return lambda twin, traits: found

    def _of_refusal(
        self, outcome: Outcome, emptying: Callable[[], tuple[str, ...]], case: Case, traits: int
    ) -> Suspects:
        # What could explain a refusal follows from the traits, which many cases share.
        alike = without_numbers(outcome.message), traits, min(case.y_shape[2:]) == 1
        if alike not in self._refusals:
            self._refusals[alike] = suspects_of_refusal(case, emptying())
        return self._refusals[alike]

    def _searched(self, trial: Trial, alike: Hashable) -> Suspects:
        found = suspect(trial, self.ask, search=self._fruitless[alike] < PATIENCE)
        if not found.causes:
            self._fruitless[alike] += 1
        elif found.doubt == AFTER_A_SEARCH:
            self._fruitless[alike] = 0
        return found
