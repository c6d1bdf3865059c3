"""The errors that padcheck explains to its user, as opposed to its own faults."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import takewhile


class BadInput(Exception):
    """A file, name or option that can't be used. `problems` has one message for each."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A remedy for a name that isn't one of `choices`."""
    by_lower = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word[:80].lower(), by_lower, 1):
        return f"did you mean {by_lower[close[0]]}?"
    return f"use one of: {', '.join(by_lower.values())}"


def suggest_for_slip(word: str, choices: Iterable[str], synonyms: Iterable[str] = ()) -> str:
    """For keys and their words, where one that merely looks alike may have another meaning."""
    choices = list(choices)
    typed = word.lower().replace("_", "")
    for candidate in (*choices, *synonyms):
        # In capitals, as a layout is, each letter has a meaning of its own.
        if not candidate.isupper() and _is_slip(typed, candidate.lower().replace("_", "")):
            return f"did you mean {candidate}?"
    return f"use one of: {', '.join(choices)}"


def _is_slip(typed: str, meant: str) -> bool:
    """One letter is added, left out, swapped with the next or, in a long word, replaced."""
    start = _shared_start(typed, meant)
    end = _shared_start(typed[start:][::-1], meant[start:][::-1])
    wrong, right = (word[start : len(word) - end] for word in (typed, meant))
    if len(meant) < 3 or any(char.isdigit() for char in wrong + right):
        return False
    if len(wrong) == 2 and wrong == right[::-1]:
        return True
    # Words are told apart by a letter before or after: dsize, asymmetric, convt and stride_h.
    has_suffix = not end and right in ("", "s") and wrong not in ("", "s", meant[-1])
    if not start or has_suffix:
        return False
    if len(wrong) == len(right) == 1:
        return len(meant) > 4  # Among short words, that gives another word: grid and grad.
    return len(wrong + right) == 1


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))
