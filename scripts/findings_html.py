"""reports/findings.html: the faults and findings of findings.md, with each example run again.

It is made from that page, and not from the sweeps, so that it can be rewritten in minutes. What the
sweeps found is never replaced by what an example gives now: where they differ, the page has both.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from findings_listed import backends_in, listed_in

from padcheck.backends.backend import Backend
from padcheck.core.results import CaseResult
from padcheck.core.run import Run
from padcheck.core.text import counted, listed
from padcheck.drivers.details import details_of
from padcheck.drivers.run import with_stated
from padcheck.engine.judge import live_result
from padcheck.formats.cases.load import case_from_keys
from padcheck.formats.cases.write import case_yaml
from padcheck.present.html.document import Parts, document
from padcheck.present.html.page import SCRIPTS
from padcheck.present.html.rows import row_data
from padcheck.present.summary import version_text
from padcheck.present.text import cause_ids, cause_text

CELLS_FOR_EACH = 144
"""Of a result, so that the page stays small enough to keep in git."""
NAMES = (
    "A backend whose name ends in -dynamic is that route with --dynamic. tensorflow ran with "
    "TF_ENABLE_ONEDNN_OPTS=1, and tensorflow-without-onednn with 0."
)


class Rerun(NamedTuple):
    each: CaseResult
    backend: Backend

    @property
    def result(self):
        return self.each.results[0]


def example_of(fault):
    return case_from_keys({"name": fault.name, **fault.keys})


def reruns_of(faults, jobs):
    """By the fault's name. `jobs` are by backend, and a backend that has none isn't run."""
    reruns = {}
    for name, job in jobs.items():
        if cases := [example_of(fault) for fault in faults if fault.backend == name]:
            os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1" if job.onednn else "0"
            with job.session() as session:
                session.start()
                for case in cases:
                    each = with_stated(case, live_result(case, session))
                    reruns[case.name] = Rerun(each, session.backend)
            print(f"{name}: {counted(len(cases), 'example')}", flush=True)
    return reruns


def recurred(fault, rerun):
    return rerun is not None and rerun.result.verdict == fault.findings[0].verdict


def change_in(fault, rerun):
    """How the example's second run departs from findings.md. Empty if it doesn't."""
    result = rerun.result
    if not recurred(fault, rerun):
        return f"the verdict {result.verdict}, where the sweep gave {fault.findings[0].verdict}"
    now, then = f"{cause_ids(result)} ({result.kind})", f"{fault.cause} ({fault.kind})"
    return "" if now == then else f"the cause {now}, where the sweep gave {then}"


def listed_facts(fault, rerun):
    """For an example of which the page has no result to show."""
    yield "cause", f"{fault.cause} ({fault.kind}): {fault.message}"
    yield "stage", fault.blame
    yield "docs" if fault.doc else "kind", f"{fault.says} {fault.doc}".strip()
    if rerun is None:
        yield "values", "This example wasn't run again, so the page has no values or windows."
    else:
        yield "run again", f"It got {change_in(fault, rerun)}. {cause_text(rerun.result)}"


def example_row(fault, rerun, parts):
    """Its row and its cell."""
    if not recurred(fault, rerun):
        case = example_of(fault)
        row = {"about": [parts.add(case.describe())], "file": parts.lines(case_yaml(case))}
        cell = {"facts": [parts.add(fact) for fact in listed_facts(fault, rerun) if fact[1]]}
        cell["emitted"] = parts.lines(fault.emitted) if fault.emitted else None
        return row | {"stem": fault.name}, cell
    details = details_of(Run([rerun.each], []), [rerun.backend], CELLS_FOR_EACH)
    row = row_data(rerun.each, details[fault.name], {}, parts)
    cell = parts.stored[row["cells"][0]]
    facts = [*cell["facts"], parts.add(("version", version_text(rerun.backend.info())))]
    if change := change_in(fault, rerun):
        facts.insert(0, parts.add(("run again", f"It got {change}.")))
    return row, cell | {"facts": facts}


def rows_of(fault, place, rerun, parts):
    """One for each finding. `place` is the fault's, from 1."""
    for index, finding in enumerate(fault.findings):
        if index == 0:
            row, cell = example_row(fault, rerun, parts)
        else:
            about = "The page has one example for each fault, and none for this finding."
            row, cell = {"about": [parts.add(about)]}, {"facts": []}
        cell |= {
            "label": finding.backend,
            "verdict": finding.verdict,
            "cause": fault.cause,
            "kind": fault.kind,
            "fault": place,
            "facts": [*cell["facts"], parts.add(("when", finding.condition))],
        }
        yield row | {
            "name": f"{fault.name}.{index + 1}" if index else fault.name,
            "op": parts.add(finding.op),
            "when": finding.condition,
            "cells": [parts.add(cell)],
        }


def fault_data(fault, row):
    is_deployed = not fault.number.isdigit()
    backends = listed(sorted({finding.backend for finding in fault.findings}))
    stage = f", in the {fault.stage}" if fault.stage else ""
    return {
        "heading": fault.heading + (", in routes and data types" if is_deployed else ""),
        "title": f"{fault.number}. {fault.title}",
        "kind": fault.kind,
        "facts": f"{fault.cause} ({fault.kind}{stage}) on {backends}",
        "sentence": fault.message,
        "example": [row, fault.backend],
    }


def about(faults, reruns, changes):
    yield (
        "The faults, their numbers and their findings are those of findings.md, which comes from "
        "sweeps. Most sweeps covered only a part of the space, as the table of backends shows, so "
        "there may be many more."
    )
    said = "The values, windows and scripts come from running each fault's example again"
    if passed_over := [fault for fault in faults if fault.name not in reruns]:
        backends = listed(sorted({fault.backend for fault in passed_over}))
        said += f", except for the {len(passed_over)} on {backends}"
    differing = f" {len(changes)} got another verdict, cause or kind, and the notes list them."
    yield f"{said}.{differing if changes else ''}"


def findings_html(markdown, reruns):
    faults, parts, rows, entries, changes = listed_in(markdown), Parts(), [], [], []
    for place, fault in enumerate(faults, 1):
        rerun = reruns.get(fault.name)
        entries.append(fault_data(fault, len(rows)))
        rows += rows_of(fault, place, rerun, parts)
        if change := rerun and change_in(fault, rerun):
            changes.append((1, f"Fault {fault.number}, on {fault.backend}, got {change}."))
    changed = [
        (0, "These examples didn't give the same result when they were run again:"),
        *changes,
    ]
    data = {
        "headline": f"Sweeps found {counted(len(faults), 'fault')}, in {len(rows):,} findings.",
        "about": list(about(faults, reruns, changes)),
        "caveats": "",
        "problems": [],
        "notices": [],
        "notes": [[(0, NAMES)], *([changed] if changes else [])],
        "summary": backends_in(markdown),
        "faults": entries,
        "backends": [],
        "subject": "finding",
        "rows": rows,
        "parts": parts.stored,
    }
    return document(data, SCRIPTS)
