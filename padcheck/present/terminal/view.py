"""How much a terminal report shows, and the command that it ends with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from padcheck.core.faults import Sighting
from padcheck.core.run import Run
from padcheck.core.text import counted, listed, printable
from padcheck.present.terminal.writer import Writer

MOST_LINES = 119
"""With the command above it, that is 120. A longer report leaves its lesser parts to -v."""


class Step(NamedTuple):
    """What to type next."""

    purpose: str
    """It follows the words "Next, to"."""
    command: Sequence[str]

    @property
    def can_be_pasted(self) -> bool:
        """A control character would be printed as its escape, which names another file."""
        return bool(self.command) and all(word.isprintable() for word in self.command)


class View(NamedTuple):
    verbose: bool = False
    in_full: Sequence[str] = ()
    """The command that was typed, with -v. Empty where none was typed."""
    step_for: Callable[[Sighting], Step | None] = lambda _: None
    """What leads on from one mismatch, if anything does."""
    note: str = ""
    """What became of the baseline."""

    def known_left_out(self, run: Run) -> list[str]:
        """Names what the baseline knows, if there is any and it isn't shown."""
        known = sum(result.is_known for _, result in run.mismatches)
        nouns = ("known finding", "") if run.swept else ("known mismatch", "known mismatches")
        return [f"the {counted(known, *nouns)}"] if known and not self.verbose else []

    def print_next(
        self, out: Writer, left_out: Sequence[str], example: Sighting | None = None
    ) -> None:
        """`left_out` names what only -v shows."""
        self.print_step(out, left_out, self.step_for(example) if example else None)

    def print_step(self, out: Writer, left_out: Sequence[str], onward: Step | None) -> None:
        in_full = Step(f"see {listed(left_out)}", self.in_full) if left_out else None
        step = next((each for each in (onward, in_full) if each and each.can_be_pasted), None)
        if self.note:
            out.paragraph(printable(self.note))
        if in_full and step is not in_full:
            out.paragraph(f"Add -v to {in_full.purpose}.")
        if step:
            out.paragraph(f"Next, to {step.purpose}:")
            out.command(step.command)
