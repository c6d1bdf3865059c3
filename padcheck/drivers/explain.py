"""Every reading of a case that gives a distinct result, and who follows each."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from padcheck.core.layer import Answer
from padcheck.core.outcome import Outcome
from padcheck.core.reading import Reading
from padcheck.core.results import CaseResult
from padcheck.core.verdict import judge
from padcheck.engine.diagnosis.readings import readings
from padcheck.present.text import backend_label


@dataclass
class Distinct:
    causes: list[str]
    sentence: str
    answer: Answer | None
    followers: list[str] = field(default_factory=list)

    def gives(self, answer: Answer | None) -> bool:
        if answer is None or self.answer is None:
            return answer is self.answer
        slack = np.where(answer.undefined, np.inf, 0)
        return judge(self.answer, Outcome.of(answer.values)._replace(slack=slack)) == "ok"


def distinct_readings(each: CaseResult) -> list[Distinct]:
    """The reference comes first. A fault on only some axes is listed if a backend has it."""
    case, data = each.case, each.case.tensors()
    found = [Distinct(["reference"], "", case.answer(data))]
    found[0].followers = [backend_label(r) for r in each.results if r.verdict == "ok"]

    def place(reading: Reading, among: list[Distinct]) -> Distinct | None:
        with np.errstate(all="ignore"):
            answer = reading.answer(case, data)
        if answer is None and reading.has_output:
            return None
        name = " + ".join(reading.causes)
        same = next((distinct for distinct in among if distinct.gives(answer)), None)
        if same is None:
            found.append(same := Distinct([name], reading.sentence, answer))
        elif same is not found[0] and name not in same.causes:
            same.causes.append(name)
        return same

    for reading in readings(case):
        if not reading.partial:
            place(reading, found)
    for result in each.mismatches:
        if result.layer is not None and result.cause:
            causes = tuple(filter(None, [result.cause, result.combined_with]))
            reading = Reading(causes, result.layer, result.message)
            alike = [distinct for distinct in found if " + ".join(causes) in distinct.causes]
            if distinct := place(reading, alike):
                distinct.followers.append(backend_label(result))
    return found
