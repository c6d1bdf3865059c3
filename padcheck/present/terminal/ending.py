"""How a terminal report ends: tracebacks, the backends, what wasn't compared, and the headline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from padcheck.core.results import CaseResult, Result
from padcheck.core.run import Run
from padcheck.core.text import counted, listed, printable
from padcheck.present import notes
from padcheck.present.headline import caveats, headline
from padcheck.present.summary import backend_notes, baseline_notes, stated_notes
from padcheck.present.terminal.backends import print_backends
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import printable_lines

MOST_REASONS = 40
"""For each backend."""
FEW_CASES, FEW_REASONS = 3, 12
"""Within either, the reasons of backends that weren't named are shown too."""
MOST_CALLS = 8
MOST_TRACEBACKS = 10
MOST_WARNED = 3
"""The cases that a warning names, in a short ending."""


def print_ending(run: Run, out: Writer, verbose: bool = False) -> None:
    print_tracebacks(run.cases, out)
    print_backends(run, out)
    out.line()
    _print_outline(map(notes.Note, [*stated_notes(run), *baseline_notes(run)]), out)
    _print_remarks(run, out, verbose)
    _print_gaps([*_gap_notes(run, verbose), *_backend_notes(run)], out)
    print_headline(run, out)


def print_short_ending(run: Run, out: Writer) -> list[str]:
    """It counts what `print_ending` lists, and returns the names of what that leaves out."""
    accounts, cases = run.accounts(), [each.case for each in run.cases]
    print_tracebacks(run.cases, out)
    if started := _started(run):
        out.paragraph(f"Ran on {listed(started)}.", hang=2)
    _print_outline(map(notes.Note, baseline_notes(run)), out)
    _print_outline(notes.call_notes(run, MOST_CALLS), out)
    _print_outline(notes.warning_notes(cases, MOST_WARNED), out, "yellow")
    _print_gaps([*notes.gap_totals(accounts), *_backend_notes(run)], out)
    print_headline(run, out)
    left_out = ["each backend's reasons"]
    if remarks := len(list(notes.remark_notes(accounts))):
        left_out.append(f"{counted(remarks, 'remark')} on unusual settings")
    return left_out


def _started(run: Run) -> list[str]:
    """A precision changes what passes, so it is the one setting that is never left out."""
    names = []
    for backend in run.backends:
        precision = backend.settings.get("precision")
        words = backend.name, backend.version, precision and f"(precision {precision})"
        if not backend.failure:
            names.append(printable(" ".join(filter(None, words))))
    return names


def print_headline(run: Run, out: Writer) -> None:
    sentences = [headline(run), *caveats(run)]
    has_found = any(each.mismatches for each in run.cases) or run.stops
    colour = "red" if run.exit_status else "yellow" if has_found or sentences[1:] else "green"
    out.paragraph(" ".join(sentences), style=f"bold {colour}")


def print_notes(run: Run, out: Writer) -> None:
    """What wasn't compared, the adapters' remarks, how calls were read, and the warnings."""
    _print_outline(_gap_notes(run, verbose=False), out)
    _print_remarks(run, out, verbose=False)


def _print_remarks(run: Run, out: Writer, verbose: bool) -> None:
    _print_outline(notes.remark_notes(run.accounts()), out)
    _print_outline(notes.call_notes(run, None if verbose else MOST_CALLS), out)
    _print_outline(notes.warning_notes([each.case for each in run.cases]), out, "yellow")


def _print_gaps(gaps: Sequence[notes.Note], out: Writer) -> None:
    if gaps:
        out.line("Not compared", "bold")
    for depth, text in notes.outline(gaps):
        out.paragraph(text, 2 + 2 * depth, 2)


def _backend_notes(run: Run) -> Iterator[notes.Note]:
    return map(notes.Note, backend_notes(run.backends, run.left_out))


def _print_outline(some: Iterable[notes.Note], out: Writer, style: str = "") -> None:
    for depth, text in notes.outline(some):
        out.paragraph(text, 2 * depth, 2, style)


def _gap_notes(run: Run, verbose: bool) -> Iterator[notes.Note]:
    accounts = run.accounts()
    named = {each.name: accounts[each.name] for each in run.backends if each.named}
    others = {name: account for name, account in accounts.items() if name not in named}
    has_few_cases = not run.swept and len(run.cases) <= FEW_CASES
    has_few_reasons = sum(len(account.reasons) for account in others.values()) <= FEW_REASONS
    if verbose or has_few_cases or has_few_reasons:
        yield from notes.unsupported_notes(accounts, MOST_REASONS)
    else:
        yield from notes.unsupported_notes(named, MOST_REASONS)
        yield notes.obstacles_note(others)
    yield from notes.valueless_notes(accounts)


def print_tracebacks(cases: Sequence[CaseResult], out: Writer) -> None:
    """Each place at which a kernel raised is shown once, whatever numbers its message has."""
    alike: dict[tuple[str, ...], list[tuple[str, Result]]] = {}
    for each in cases:
        for result in each.results:
            if result.traceback and result.is_news:
                frames = [line for line in result.traceback.splitlines() if line.startswith(" ")]
                key = result.backend, result.said.partition(":")[0], *frames
                alike.setdefault(key, []).append((each.case.name, result))
    for (name, result), *others in list(alike.values())[:MOST_TRACEBACKS]:
        more = f", and at the same place on {counted(len(others), 'other')}" if others else ""
        out.paragraph(f"{result.label} raised this on {printable(name)}{more}:", style="bold")
        for line in printable_lines(result.traceback):
            out.line(f"  {line}")
        out.line()
    if len(alike) > MOST_TRACEBACKS:
        more = counted(len(alike) - MOST_TRACEBACKS, "more traceback")
        out.paragraph(f"And {more}; --json and --html have them all.")
        out.line()
