"""What one backend did and didn't compare. Accounts add up across cases, processes and shards."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from padcheck.core.verdict import Obstacle, Valueless


class Reason(NamedTuple):
    """Why cases were unsupported."""

    obstacle: Obstacle | None
    """None where that wasn't recorded."""
    text: str


UNRECORDED = Reason(None, "the reasons weren't recorded; run the shards again to see them")


@dataclass
class Account:
    compared: int = 0
    reasons: Counter[Reason] = field(default_factory=Counter)
    """How many cases were unsupported, for each reason."""
    valueless: Counter[Valueless] = field(default_factory=Counter)
    """How many of the compared cases are ok although no value was compared."""
    remarks: Counter[str] = field(default_factory=Counter)
    """How many cases each of the adapter's remarks is about."""

    @property
    def unsupported(self) -> int:
        return self.reasons.total()

    def ranked_reasons(self) -> list[tuple[Reason, int]]:
        """The commonest first, in an order that doesn't depend on how the work was split."""
        return sorted(self.reasons.items(), key=lambda pair: (-pair[1], str(pair[0])))

    def merge(self, other: Account) -> None:
        self.compared += other.compared
        self.reasons.update(other.reasons)
        self.valueless.update(other.valueless)
        self.remarks.update(other.remarks)
