"""How much a terminal report shows, and the command that it ends with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from padcheck.core.faults import Sighting
from padcheck.core.text import listed
from padcheck.present.terminal.writer import Writer

MOST_LINES = 120
"""A longer report leaves its lesser parts to -v."""


class Step(NamedTuple):
    """What to type next."""

    purpose: str
    """It follows the words "Next, to"."""
    command: Sequence[str]


class View(NamedTuple):
    verbose: bool = False
    in_full: Sequence[str] = ()
    """The command that was typed, with -v. Empty where none was typed."""
    step_for: Callable[[Sighting], Step | None] = lambda _: None
    """What leads on from one mismatch, if anything does."""
    note: str = ""
    """What became of the baseline."""

    def print_next(
        self, out: Writer, left_out: Sequence[str], example: Sighting | None = None
    ) -> None:
        """`left_out` names what only -v shows."""
        step = self.step_for(example) if example else None
        if self.note:
            out.paragraph(self.note)
        if left_out and self.in_full and not step:
            step = Step(f"see {listed(left_out)}", self.in_full)
        elif left_out:
            out.paragraph(f"Add -v to see {listed(left_out)}.")
        if step:
            out.paragraph(f"Next, to {step.purpose}:")
            out.command(step.command)
