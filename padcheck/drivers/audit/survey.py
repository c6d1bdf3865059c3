"""The input sizes at which each layer goes wrong on one backend."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from padcheck.core.case import Case
from padcheck.core.results import Sizes
from padcheck.core.verdict import MISMATCHES, Verdict, judge
from padcheck.drivers.audit.plan import Merged
from padcheck.engine.workers.session import Session

Verdicts = dict[int, Verdict]
"""One layer's, by the model's input size."""


def distinct_cases(merged: Sequence[Merged]) -> list[Case]:
    """Strides bring many input sizes to one size further in, which then runs once."""
    return list({id(case): case for each in merged for case in each.at_sizes.values()}.values())


def survey(merged: Sequence[Merged], session: Session, tick: Callable[[], None]) -> list[Verdicts]:
    verdicts: dict[int, Verdict] = {}
    for case in distinct_cases(merged):
        data = case.tensors()
        outcome = session.ask(case, data)
        unsupported = outcome.status == "unsupported"
        verdicts[id(case)] = "unsupported" if unsupported else judge(case.answer(data), outcome)
        tick()
    return [{size: verdicts[id(case)] for size, case in each.at_sizes.items()} for each in merged]


def sizes_of(verdicts: Verdicts) -> Sizes:
    safe = tuple(size for size, verdict in verdicts.items() if verdict == "ok")
    return Sizes(tuple(size for size in verdicts if size not in safe), safe)


def first_worse_size(verdicts: Verdicts, own: Verdict) -> int | None:
    """A size that shows a hazard which the layer's own size hides."""
    if own in MISMATCHES:
        return None
    wrong = [size for size, verdict in verdicts.items() if verdict in MISMATCHES]
    unspelled = sizes_of(verdicts).hazardous if own == "ok" else ()
    return next(iter(wrong or unspelled), None)
