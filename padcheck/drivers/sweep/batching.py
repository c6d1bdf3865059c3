"""Joins calls into one where a backend gains from that, and splits a batch that fails."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from padcheck.backends.call import Call
from padcheck.core.outcome import Outcome
from padcheck.core.traits import refusal_mask
from padcheck.engine.workers.session import Session

SMALLEST_BATCH = 3
RISKY_SHARE = 0.1


class CallKind(NamedTuple):
    op: str
    traits: int
    has_output: bool

    def broadly(self) -> tuple[str, int]:
        return self.op, self.traits & refusal_mask()


class Batcher:
    """A refused call spoils its batch, so kinds of call that are often refused go alone."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.tried: Counter[Hashable] = Counter()
        self.refused: Counter[Hashable] = Counter()

    def is_risky(self, kind: CallKind) -> bool:
        """Goes by calls with just these traits if there have been any, and else by like ones."""
        known = kind if self.tried[kind] else kind.broadly()
        return self.refused[known] > RISKY_SHARE * self.tried[known]

    def run(self, calls: Mapping[int, Call], kinds: Mapping[int, CallKind]) -> dict[int, Outcome]:
        """Cases with no output can corrupt a runtime's memory, so they go apart, and last."""
        outcomes: dict[int, Outcome] = {}
        for has_output in (True, False):
            group = {i: call for i, call in calls.items() if kinds[i].has_output == has_output}
            outcomes |= self._run(group, kinds)
        return outcomes

    def _run(self, calls: Mapping[int, Call], kinds: Mapping[int, CallKind]) -> dict[int, Outcome]:
        outcomes: dict[int, Outcome] = {}
        size = self.session.backend.fuses
        alone = [index for index in calls if size == 1 or self.is_risky(kinds[index])]
        # Like calls stand together, so that those that fail spoil few batches.
        together = sorted(
            calls.keys() - set(alone),
            key=lambda index: (kinds[index].broadly(), index),
        )
        batches = [together[start : start + size] for start in range(0, len(together), size)]
        while batches:
            batch = batches.pop()
            alone += [index for index in batch if self.is_risky(kinds[index])]
            batch = [index for index in batch if not self.is_risky(kinds[index])]
            if len(batch) < SMALLEST_BATCH:
                results = list(self.session.call([calls[index] for index in batch]))
            elif (fused := self.session.call_fused([calls[index] for index in batch])) is not None:
                results = fused
            else:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
                continue
            outcomes |= self._noted(dict(zip(batch, results, strict=True)), kinds)
        singles = zip(alone, self.session.call([calls[index] for index in alone]), strict=True)
        return outcomes | self._noted(dict(singles), kinds)

    def _noted(
        self, outcomes: dict[int, Outcome], kinds: Mapping[int, CallKind]
    ) -> dict[int, Outcome]:
        if self.session.backend.fuses == 1:
            return outcomes
        for index, outcome in outcomes.items():
            for key in (kinds[index], kinds[index].broadly()):
                self.tried[key] += 1
                if outcome.status != "output":
                    self.refused[key] += 1
        return outcomes
