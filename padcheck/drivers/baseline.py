"""Holds a run or a sweep against a baseline, and works out the baseline that would pass it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from padcheck.core.results import CaseResult, Explanation, Members, Result, Standing
from padcheck.core.run import Outdated, Run
from padcheck.core.text import counted
from padcheck.drivers.audit.known_stops import THE_MODEL, held_stops
from padcheck.drivers.regrouping import (
    GROUPING,
    HELD_TO_CASES,
    Subject,
    subject_of,
    with_no_more_failures,
    with_the_same_failures,
)
from padcheck.formats.baseline import SPELLING, Baseline, Entry

Key = tuple[str, str, str, str]
UNJUDGED = "only parts of the space that the baseline wasn't written for show it"
RESPELLED = "the release that wrote the baseline sent other calls for this op"


def _change(old: Entry, new: Entry, explanation: Explanation, comparable: bool) -> str:
    """How a mismatch differs from its entry. Part of a space can only be held to the count."""
    if (
        old.count
        and new.count
        and (new.count > old.count or (comparable and new.count < old.count))
    ):
        return f"it is in {counted(new.count, 'case')}, and the baseline has {old.count:,}"
    if not comparable:
        return ""
    if old.verdict != new.verdict:
        return f"the baseline has the verdict {old.verdict}"
    if old.members != new.members:
        return "other cases fail than in the baseline"
    return "" if explanation.matches(old.fingerprint) else "the wrong answer has changed"


def _entry(run: Run, each: CaseResult, result: Result, members: Members | None) -> Entry:
    assert result.explanation is not None
    keys: dict[str, Any] = {"case": each.case.name}
    if each.group and members and run.swept:
        keys = {"finding": each.group.key, "count": members.cases, "members": members.digest}
        keys |= {"space": run.swept.space, "grouping": GROUPING}
    keys |= {"backend": result.backend, "verdict": result.verdict, "cause": result.cause}
    return Entry(**keys, fingerprint=str(result.explanation.fingerprint))


def _covers_layers(baseline: Baseline, each: CaseResult, result: Result) -> bool:
    return each.case.chain[-1].op in baseline.layers.get(result.backend, ())


def _judged(run: Run, each: CaseResult, result: Result, baseline: Baseline) -> Entry | None:
    """A mismatch as far as the baseline was written for it. None if it wasn't at all."""
    if each.group is None:
        return _entry(run, each, result, None)
    covers = _covers_layers(baseline, each, result)
    members = each.group.whole if covers else each.group.before_layers
    return _entry(run, each, result, members) if members.cases else None


def _is_another_call(each: CaseResult, result: Result, baseline: Baseline) -> bool:
    """Whether the baseline's release may have sent a call that didn't meet this mismatch.

    One case is excused only a refusal, which can't go unnoticed in a model.
    """
    origin = result.explanation and result.explanation.origin
    if baseline.spelling >= SPELLING or not origin or not origin.is_respelled:
        return False
    if each.group is None:
        return result.verdict == "error"
    own = (entry for entry in baseline.entries if entry.backend == result.backend)
    return any(entry.finding and entry.grouping is None for entry in own)


def apply_baseline(
    run: Run, baseline: Baseline, filtered: bool = False, strict: bool = False
) -> tuple[Run, Baseline]:
    """The run with each mismatch's standing, and the baseline that would pass it.

    With `filtered`, the user left cases out on purpose, so their entries aren't stale.
    """
    entries = {entry.key: entry for entry in _under_todays_names(run, baseline.entries)}
    in_any_space = {key[:3]: entry for key, entry in entries.items()}
    updated: dict[Key, Entry] = {}
    alike, excused = _alike_but_for_grouping(run, baseline), []
    respelled: set[Subject] = set()

    def held(each: CaseResult, result: Result) -> Result:
        if result.explanation is None or result.recorded:
            return result
        new = _entry(run, each, result, each.group.whole if each.group else None)
        old, standing = entries.get(new.key), Standing("new")
        if (judged := _judged(run, each, result, baseline)) is None:
            standing = Standing("unjudged", UNJUDGED)
        elif match := old or in_any_space.get(new.key[:3]):
            comparable = _is_whole(run, baseline) and match is old
            change = _change(match, judged, result.explanation, comparable)
            standing = Standing("changed" if change else "known", change)
        if judged and standing.state != "known" and subject_of(new) in alike:
            standing = Standing("known")
            excused.append(new)
        elif standing.state != "known" and _is_another_call(each, result, baseline):
            standing = Standing("unjudged", RESPELLED)
            respelled.add(subject_of(new))
        elif old and not standing.change:
            # The sums may differ in their last digits, which would only clutter a review.
            new.fingerprint = old.fingerprint
        if old:
            new.note, new.comments = old.note, old.comments
        updated[new.key] = new
        return replace(result, standing=standing)

    cases = [replace(each, results=[held(each, r) for r in each.results]) for each in run.cases]
    unmet = [e for key, e in entries.items() if key not in updated and subject_of(e) not in alike]
    unmet = [entry for entry in unmet if not entry.finding or subject_of(entry) not in respelled]
    if excused and run.swept:
        run = replace(run, swept=run.swept._replace(notes=[*run.swept.notes, HELD_TO_CASES]))
    fixed, stale, kept = _sorted_out(run, unmet, filtered, _is_whole(run, baseline))
    if run.audited:
        about, stops, gone = held_stops(run.audited, kept)
        kept = [entry for entry in kept if entry.backend != THE_MODEL] + stops
        run, fixed = replace(run, audited=about), fixed + gone
    layers = _with_swept_layers(run, baseline)
    return (
        replace(run, cases=cases, outdated=Outdated(fixed, stale, strict)),
        Baseline(entries=[*updated.values(), *kept], header=baseline.header, layers=layers),
    )


def _under_todays_names(run: Run, entries: list[Entry]) -> list[Entry]:
    former = run.audited.former_names if run.audited else {}
    current = {each.case.name for each in run.cases}
    return [
        entry.model_copy(update={"case": former[entry.case]})
        if entry.case and entry.case in former and entry.case not in current
        else entry
        for entry in entries
    ]


def _with_swept_layers(run: Run, baseline: Baseline) -> dict[str, list[str]]:
    layers = dict(baseline.layers)
    if run.swept and run.swept.has_layers:
        for name in (backend.name for backend in run.backends if not backend.failure):
            layers[name] = sorted({*layers.get(name, ()), *run.swept.ops})
    return layers


def _alike_but_for_grouping(run: Run, baseline: Baseline) -> set[Subject]:
    if run.swept is None:
        return set()
    results = ((each, result) for each in run.cases for result in each.mismatches)
    found = filter(None, [_judged(run, each, result, baseline) for each, result in results])
    alike = with_the_same_failures if run.swept.complete else with_no_more_failures
    return alike(found, baseline.entries)


def _is_whole(run: Run, baseline: Baseline) -> bool:
    """Whether all was run that the baseline's entries count. Layers go with the default ranges."""
    if run.swept is None:
        return True
    lacks_layers = baseline.layers and not run.swept.has_layers and run.swept.space == "default"
    return run.swept.complete and not lacks_layers


def _sorted_out(
    run: Run, unmet: list[Entry], filtered: bool, is_whole: bool
) -> tuple[list[str], list[str], list[Entry]]:
    """Of the entries that no mismatch met: the fixed, the stale, and those to keep."""
    verdicts = {
        (each.case.name, r.backend): r.verdict
        for each in run.cases
        for r in each.results
        if not r.recorded
    }
    ran = {backend.name for backend in run.backends if not backend.failure}
    fixed, stale, kept = [], [], []
    for entry in unmet:
        verdict = verdicts.get((entry.case or "", entry.backend))
        if run.swept:
            op = (entry.finding or "").partition(" ")[0]
            looked = is_whole and entry.space == run.swept.space and op in run.swept.ops
            verdict = "ok" if looked and entry.backend in ran else None
        if verdict == "ok":
            fixed.append(entry.title)
        elif verdict == "unsupported":
            stale.append(f"{entry.title}, which is now unsupported")
        else:
            kept.append(entry)
            if entry.case and entry.backend in ran and not filtered and not run.swept:
                stale.append(f"{entry.title}: no such case ran (delete the entry if it is gone)")
    return fixed, stale, kept
