"""The errors that padcheck explains to its user, as opposed to its own faults."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(Exception):
    """A file, name or option that can't be used. `problems` has one message for each."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


def suggest(word: str, choices: Iterable[str], synonyms: Iterable[str] = ()) -> str:
    """A remedy for a word that isn't one of `choices`, or of their less favoured `synonyms`."""
    choices = list(choices)
    for candidates in (choices, synonyms):
        by_lower = {candidate.lower(): candidate for candidate in candidates}
        if close := get_close_matches(word[:80].lower(), by_lower, 1):
            return f"did you mean {by_lower[close[0]]}?"
    return f"use one of: {', '.join(choices)}"
