"""How a time budget is shared between starting, checking and confirming."""

from __future__ import annotations

from math import inf
from time import monotonic

GRACE_SECONDS, GRACE_SHARE = 4.0, 0.1
"""What may be spent past the budget so that it ends with something to say."""
LEAST_CHECKING, LEAST_POLISHING = 1.0, 2.5
MOST_FOR_CONFIRMING = 0.5
IN_HASTE = 0.2
"""The share of confirming that gives each failure a finding. The rest may run into the grace."""
LEAST_SECONDS_FOR_A_FINDING = 0.1
CALLS_FOR_A_FINDING = 40
SECONDS_FOR_MEASURING = 2.5
LEAST_PATIENCE, PATIENCE_SHARE = 2.0, 0.1


class Budget:
    """For one backend, from now. Without seconds it never runs out."""

    def __init__(
        self, seconds: float | None, last_moment: float = inf, most_checking: float = inf
    ) -> None:
        """Nothing may go on past `last_moment`."""
        self.most_checking = most_checking
        self.is_limited, self.seconds = seconds is not None, inf if seconds is None else seconds
        self.end = monotonic() + self.seconds
        self.last_moment = min(self.end + grace(self.seconds), last_moment)
        self.hasty_ends = min(self.last_moment + self.seconds, last_moment)
        """Failures with no finding are worth some of the next backend's share."""
        self.started: float | None = None

    def note_start(self) -> None:
        """The framework has answered."""
        self.started = self.started or monotonic()

    def checking_ends(self, findings: int, unexplained: int, calls: float) -> float:
        """What is kept for confirming goes by how fast the calls so far have been made."""
        if self.started is None or not self.is_limited:
            return self.last_moment
        seconds_for_a_call = (monotonic() - self.started) / max(calls, 1)
        each = max(CALLS_FOR_A_FINDING * seconds_for_a_call, LEAST_SECONDS_FOR_A_FINDING)
        span, needed = self.end - self.started, findings * each
        polishing = min(needed, MOST_FOR_CONFIRMING * span) - (self.last_moment - self.end)
        measuring = unexplained * SECONDS_FOR_MEASURING
        kept = min(max(needed * IN_HASTE, polishing) + measuring, MOST_FOR_CONFIRMING * span)
        ends = max(self.end - kept, self.started + min(self.seconds, LEAST_CHECKING))
        return min(ends, self.started + self.most_checking)

    def polishing_ends(self) -> float:
        return min(max(self.end, monotonic() + LEAST_POLISHING), self.last_moment)

    def patience(self) -> float:
        """How long one call may keep the sweep waiting."""
        return max(LEAST_PATIENCE, PATIENCE_SHARE * self.seconds)


def grace(seconds: float) -> float:
    return max(GRACE_SECONDS, GRACE_SHARE * seconds)
