"""A run's last word. It calls nothing clear that wasn't compared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from padcheck.core.account import Account
from padcheck.core.audited import Audited
from padcheck.core.results import CaseResult
from padcheck.core.run import Run
from padcheck.core.text import counted, listed, printable
from padcheck.core.verdict import IN_PART
from padcheck.present.audit_text import layers_text, stops_text

MOST_NAMES = 3
_STATES = ("new", "changed", "known", "unjudged")


def headline(run: Run) -> str:
    """One sentence. `caveats` has those that belong after it."""
    if run.audited:
        return _of_an_audit(run, run.audited)
    scope = run.swept.coverage if run.swept else counted(len(run.cases), "case")
    if run.mismatches:
        return f"{scope}{':' if run.swept else ','} {_mismatches(run)}."
    if not any(account.compared for account in run.accounts().values()):
        if _with_wrong_recording(run):
            differs = "the recorded output differs from the reference"
            return f"{scope}: {differs}, and no live one was compared."
        return f"{scope}: nothing was compared."
    if run.swept and (failed := sum(run.swept.failed.values())):
        return f"{scope}: {counted(failed, 'failure')}, of which none was confirmed."
    is_partial = any(_gaps(run))
    if recorded := _with_wrong_recording(run):
        return f"{scope}: {_only_recorded(run, recorded, is_partial)}."
    extent = " in what was compared" if is_partial else ""
    if run.swept:
        return f"{scope}: no findings{extent}."
    return f"{scope}{':' if is_partial else ','} no mismatch{extent}."


def caveats(run: Run) -> list[str]:
    """What the headline doesn't cover, in short. The notes have the reasons."""
    sentences = []
    if run.mismatches and (recorded := _with_wrong_recording(run)):
        sentences.append(f"Recorded output differs in {counted(len(recorded), 'case')}.")
    sentences += _gaps(run)
    if run.swept and run.swept.unreached:
        sentences.append(f"The sweep didn't reach {counted(run.swept.unreached, 'case')}.")
    return list(map(printable, sentences))


def _of_an_audit(run: Run, about: Audited) -> str:
    found = []
    if run.mismatches:
        nodes = {node for each in run.cases if each.mismatches for node in each.nodes}
        found.append(f"{_mismatches(run)} in {counted(len(nodes), 'layer')}")
    if about.stops:
        found.append(stops_text(about))
    if not found and not any(account.compared for account in run.accounts().values()):
        found.append("nothing was compared")
    extent = " in what was compared" if any(_gaps(run)) else ""
    return f"{layers_text(run, about)}: {', and '.join(found) or f'no mismatch{extent}'}."


def _mismatches(run: Run) -> str:
    nouns = ("finding", "findings") if run.swept else ("mismatch", "mismatches")
    found = counted(len(run.mismatches), *nouns)
    if not run.outdated:
        return found
    states = Counter[str](r.standing.state for _, r in run.mismatches if r.standing)
    shown = [state for state in _STATES if states[state] or state == "new"]
    return f"{found} ({', '.join(f'{states[state]:,} {state}' for state in shown)})"


def _with_wrong_recording(run: Run) -> list[CaseResult]:
    return [each for each in run.cases if any(result.recorded for result in each.mismatches)]


def _was_compared(each: CaseResult) -> bool:
    return any(result.was_compared for result in each.results)


def _only_recorded(run: Run, recorded: list[CaseResult], is_partial: bool) -> str:
    whose = "" if len(run.cases) == 1 else f" of {counted(len(recorded), 'case')}"
    differs = f"the recorded output{whose} differs from the reference"
    if not any(map(_was_compared, recorded)):
        return f"{differs}, and live output was compared only on the others, where it doesn't"
    return f"{differs}, and the live ones {'that were compared ' if is_partial else ''}don't"


def _gaps(run: Run) -> Iterator[str]:
    """What was asked for and not compared."""
    accounts = run.accounts()
    if failed := [backend.name for backend in run.backends if backend.failure]:
        yield f"{listed(failed, MOST_NAMES)} couldn't start."
    yield from _unsupported(accounts)
    skipped = [each.case.name for each in run.cases if not _was_compared(each)]
    # One backend's count says as much, and so does a headline of "nothing was compared".
    if skipped and len(accounts) > 1 and len(skipped) < len(run.cases):
        cases = counted(len(skipped), "case was", "cases were")
        yield f"{cases} compared on no backend: {listed(skipped, MOST_NAMES)}."
    in_part = sum(account.valueless[why] for account in accounts.values() for why in IN_PART)
    if in_part:
        yield f"{counted(in_part, 'ok result')} showed too little in so low a precision."
    if valueless := sum(account.valueless.total() for account in accounts.values()) - in_part:
        yield f"{counted(valueless, 'ok result')} compared no values."
    if run.unread:
        yield f"{counted(len(run.unread), 'layer')} couldn't be read."


def _unsupported(accounts: Mapping[str, Account]) -> Iterator[str]:
    if idle := [name for name, each in accounts.items() if each.unsupported and not each.compared]:
        verb = "wasn't" if len(idle) == 1 else "weren't"
        yield f"{listed(idle, MOST_NAMES)} {verb} compared."
    partial = {
        name: account.unsupported
        for name, account in accounts.items()
        if account.unsupported and account.compared
    }
    if len(partial) > MOST_NAMES:
        yield f"{len(partial):,} backends left some cases unsupported."
    else:
        yield from (f"{name} left {counted(n, 'case')} unsupported." for name, n in partial.items())
