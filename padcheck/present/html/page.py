"""The report of a run, a sweep or an audit. The page draws its data only as it is looked at."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from padcheck.core.audited import Audited
from padcheck.core.faults import Fault
from padcheck.core.run import Run
from padcheck.core.text import printable
from padcheck.drivers.details import Details
from padcheck.drivers.faults import faults_in
from padcheck.present.audit_text import model_text, stop_text
from padcheck.present.faults import failing_faults, fault_facts, heading_of
from padcheck.present.headline import caveats, headline
from padcheck.present.html.document import Parts, document
from padcheck.present.html.rows import row_data
from padcheck.present.notes import (
    Note,
    call_notes,
    remark_notes,
    unsupported_notes,
    valueless_notes,
    warning_notes,
)
from padcheck.present.summary import backend_notes, backend_table, baseline_notes, version_text

SCRIPTS = ("search", "matching", "kinds", "filters", "faults", "matrix", "notes", "panel", "report")
MOST_CALLS, MOST_NAMES = 8, 20
"""At the top of the page. Each case's own panel has its call and its warnings."""
KNOWN = "Known to the baseline"


def html_text(run: Run, details: Details) -> str:
    return document(report_data(run, details, _faults_of(run)), SCRIPTS)


def report_data(run: Run, details: Details, faults: Sequence[Fault]) -> dict[str, Any]:
    parts, accounts = Parts(), run.accounts()
    numbers = {id(seen.result): n for n, fault in enumerate(faults, 1) for seen in fault.sightings}
    rows = [row_data(each, details.get(each.case.name), numbers, parts) for each in run.cases]
    places = {each.case.name: place for place, each in enumerate(run.cases)}
    cases = [each.case for each in run.cases]
    notices = [
        *warning_notes(cases, MOST_NAMES),
        *map(Note, baseline_notes(run)),
        *(() if run.audited else call_notes(run, MOST_CALLS)),
        *remark_notes(accounts),
    ]
    working = [backend for backend in run.backends if not backend.failure]
    sentences = [f"Not read: {node}: {reason}" for node, reason in run.unread]
    sentences += backend_notes(working, run.left_out)
    sentences += run.swept.notes if run.swept else []
    notes = [*unsupported_notes(accounts), *valueless_notes(accounts), *map(Note, sentences)]
    stops = [stop_text(stop) for stop in run.stops if stop.fails]
    return {
        "headline": headline(run),
        "about": list(_about_the_model(run.audited)) if run.audited else [],
        "caveats": " ".join(caveats(run)),
        "problems": [*map(printable, run.problems), *backend_notes(run.backends, {}), *stops],
        "notices": _outlines(notices),
        "notes": _outlines(notes),
        "summary": backend_table(run),
        "faults": [_fault(fault, places[fault.example.each.case.name], run) for fault in faults],
        "backends": [
            {
                "name": printable(each.name),
                "version": version_text(each),
                "failed": bool(each.failure),
            }
            for each in run.backends
        ],
        "subject": "finding" if run.swept else "case",
        # A layer that a backend can't spell is no mismatch, but it is what an audit is read for.
        "showsAll": run.audited is not None,
        "hasBaseline": run.outdated is not None,
        "rows": rows,
        "parts": parts.stored,
    }


def _faults_of(run: Run) -> list[Fault]:
    """Those that fail the job, and then those that its baseline knows."""
    if run.outdated is None:
        return failing_faults(run)
    known = [replace(each, results=[r for r in each.results if r.is_known]) for each in run.cases]
    return [*failing_faults(run), *faults_in(known)]


def _about_the_model(about: Audited) -> Iterator[str]:
    yield f"The model is {model_text(about)}"
    yield from map(printable, about.notes)
    yield from (stop_text(stop) for stop in about.stops if not stop.fails)


def _outlines(notes: Iterable[Note]) -> list[list[tuple[int, str]]]:
    return [list(note.outline()) for note in notes]


def _fault(fault: Fault, row: int, run: Run) -> dict[str, Any]:
    result = fault.example.result
    return {
        "heading": KNOWN if result.is_known else heading_of(fault),
        "title": printable(fault.title),
        "kind": fault.kind,
        "facts": fault_facts(fault, run.swept is not None),
        "sentence": printable(result.message),
        "example": [row, result.label],
    }
