"""Judges one backend's outcomes in a sweep, and counts them by symptom."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from functools import cache, partial

from padcheck.core.case import Case
from padcheck.core.diagnosis import UNKNOWN
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask
from padcheck.core.text import without_numbers
from padcheck.core.traits import refusal_mask
from padcheck.core.trial import Trial
from padcheck.core.verdict import MISMATCHES, Verdict, judge, plainly_matches, why_valueless
from padcheck.drivers.sweep.slices import Slice
from padcheck.drivers.sweep.tally import Place, Subject, Symptom, Tally
from padcheck.engine.diagnosis.chains import diagnose_chain, trials_alone
from padcheck.engine.diagnosis.suspects import (
    AFTER_A_SEARCH,
    Suspects,
    emptying_causes,
    suspect,
    suspects_of_refusal,
)
from padcheck.ops.registry import traits_of

PATIENCE = 3
"""Searches for pairs and geometry are slow. A chunk gives like cases this many in vain."""
_FIRST_STEP_IS_WRONG = Outcome(
    "unsupported", message="a pair whose first step is wrong alone", obstacle="unchecked"
)

Member = tuple[Case, int, Outcome, Place]
"""A case that is counted, with its traits."""


class Scorer:
    """For one chunk. It spares the diagnosis what like failures have already shown."""

    def __init__(self, backend: str, ask: Ask) -> None:
        self.backend, self.ask = backend, ask
        self._refusals: dict[Hashable, Suspects] = {}
        self._fruitless: Counter[Hashable] = Counter()

    def count(self, cases: Slice, outcomes: Mapping[int, Outcome], tally: Tally) -> None:
        compared = []
        for index in sorted(outcomes):
            if outcomes[index].status == "unsupported":
                tally.add_unsupported(self.backend, outcomes[index])
            else:
                compared.append(index)
        for twins in cases.twins_among(compared):
            for alike in cases.ending_alike(twins, outcomes):
                members = [
                    (cases.cases[i], cases.traits(i), outcomes[i], cases.place(i)) for i in alike
                ]
                self._count(cases.trial(alike[0], outcomes[alike[0]]), members, tally)

    def _count(self, trial: Trial, members: list[Member], tally: Tally) -> None:
        """The trial is the first member's."""
        case, _, answer, outcome = trial
        # Asking whether these cells are defined too would cost a third as much as the reference.
        is_plainly_right = plainly_matches(answer, outcome)
        verdict = "ok" if is_plainly_right else judge(answer, outcome)
        if verdict != "ok" and case.is_chain:
            *earlier, last = trials_alone(trial, self.ask)
            if last.verdict in MISMATCHES:
                alone = last.case, traits_of(last.case), last.outcome, members[0][3]
                return self._count(last, [alone], tally)
            if any(step.verdict in MISMATCHES for step in earlier):
                return tally.add_unsupported(self.backend, _FIRST_STEP_IS_WRONG)
        subject = Subject(self.backend, case.chain[-1].op, case.grad or "", case.dtype)
        checked = tally.checked[subject]
        for _, traits, own, _ in members:
            checked[traits] += 1
            for remark in own.remarks:
                tally.accounts[self.backend].remarks[remark] += 1
        if verdict != "ok":
            said = without_numbers(outcome.message) if verdict == "error" else ""
            suspects_of = self._suspects(trial, verdict, members[0][1])
            for twin, traits, own, place in members:
                symptom = Symptom(verdict, said, *suspects_of(twin, traits), twin.rank)
                tally.failures[subject, symptom].add(twin, traits, own.shape, place)
        elif not is_plainly_right and (valueless := why_valueless(answer, outcome)):
            tally.accounts[self.backend].valueless[valueless] += len(members)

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
