"""Holds a run or a sweep against a baseline, and works out the baseline that would pass it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from padcheck.core.results import CaseResult, Result, Run
from padcheck.formats.baseline import Baseline, Entry

Key = tuple[str, str, str, str]


def _entry(run: Run, each: CaseResult, result: Result) -> Entry:
    keys: dict[str, Any] = {"case": each.case.name}
    if each.group and run.swept:
        keys = {"finding": each.group.key, "count": each.group.cases, "members": each.group.members}
        keys["space"] = run.swept.space
    keys |= {"backend": result.backend, "verdict": result.verdict, "cause": result.cause}
    return Entry(**keys, fingerprint=str(result.fingerprint))


def _live_mismatches(run: Run) -> Iterator[tuple[Entry, Result]]:
    for each in run.cases:
        yield from ((_entry(run, each, r), r) for r in each.mismatches if not r.recorded)


def _change(old: Entry, new: Entry, result: Result, comparable: bool) -> str | None:
    """How a mismatch differs from its entry. Part of a space can only be held to the count."""
    if (
        old.count
        and new.count
        and (new.count > old.count or (comparable and new.count < old.count))
    ):
        return f"it is in {new.count:,} cases, and the baseline has {old.count:,}"
    if not comparable:
        return None
    if old.verdict != new.verdict:
        return f"the baseline has the verdict {old.verdict}"
    if old.members != new.members:
        return "other cases fail than in the baseline"
    assert result.fingerprint is not None
    return None if result.fingerprint.matches(old.fingerprint) else "the wrong answer has changed"


def apply_baseline(run: Run, baseline: Baseline, filtered: bool = False) -> Baseline:
    """Marks each mismatch, notes fixed and stale entries on the run, and returns the update.

    With `filtered`, the user left cases out on purpose, so their entries aren't stale.
    """
    entries = {entry.key: entry for entry in baseline.entries}
    in_any_space = {key[:3]: entry for key, entry in entries.items()}
    whole = run.swept is None or run.swept.complete
    updated: dict[Key, Entry] = {}
    for new, result in _live_mismatches(run):
        old = entries.get(new.key)
        if match := old or in_any_space.get(new.key[:3]):
            result.change = _change(match, new, result, whole and match is old)
        result.baseline = "new" if match is None else "changed" if result.change else "known"
        if old:
            new.note, new.comments = old.note, old.comments
            # The sums may differ in their last digits, which would only clutter a review.
            new.fingerprint = new.fingerprint if result.change else old.fingerprint
        updated[new.key] = new
    verdicts = {
        (each.case.name, r.backend): r.verdict
        for each in run.cases
        for r in each.results
        if not r.recorded
    }
    ran = {backend.name for backend in run.backends if not backend.failure}
    for key, entry in entries.items():
        if key in updated:
            continue
        verdict = verdicts.get((entry.case or "", entry.backend))
        if run.swept:
            op = (entry.finding or "").partition(" ")[0]
            looked = whole and entry.space == run.swept.space and op in run.swept.ops
            verdict = "ok" if looked and entry.backend in ran else None
        if verdict == "ok":
            run.fixed.append(entry.title)
        elif verdict == "unsupported":
            run.stale.append(f"{entry.title}, which is now unsupported")
        else:
            updated[key] = entry
            if entry.case and entry.backend in ran and not filtered and not run.swept:
                run.stale.append(
                    f"{entry.title}: no such case ran (delete the entry if it is gone)"
                )
    run.has_baseline = True
    return Baseline(entries=list(updated.values()), header=baseline.header)
