"""What every report says about the faults that it leads with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby

from padcheck.core.faults import Fault
from padcheck.core.run import Run
from padcheck.core.text import counted, listed, printable
from padcheck.drivers.faults import faults_in
from padcheck.present.text import cause_ids

MOST_BACKENDS = 6
UNNAMED = (
    "Mismatches with no named cause are grouped by op, rank and verdict. Only the example was "
    "examined, so the others may have another fault."
)
_HEADINGS = {
    "value": "Wrong values",
    "shape": "Wrong shapes",
    "crash": "Crashes and hangs",
    "timeout": "Crashes and hangs",
    "error": "Refusals",
}


def failing_faults(run: Run) -> list[Fault]:
    """What a baseline knows is left out."""
    return faults_in(run.cases, only_news=True)


def failing_first(run: Run, with_known: bool = False) -> list[Fault]:
    """What is new to a baseline comes before what it knows, or wasn't written for."""
    faults = faults_in(run.cases, only_news=not with_known)
    return sorted(faults, key=lambda fault: not fault.fails)


def is_minor(fault: Fault) -> bool:
    """A convention is documented, and a refusal gives itself away."""
    return fault.kind == "convention" or fault.verdict == "error"


def heading_of(fault: Fault) -> str:
    if fault.is_refused_conversion:
        return "Refusals by converters"
    return "Conventions" if fault.kind == "convention" else _HEADINGS[fault.verdict]


def under_headings(faults: Iterable[Fault]) -> Iterator[tuple[str, list[Fault]]]:
    return ((heading, list(group)) for heading, group in groupby(faults, heading_of))


def fault_facts(fault: Fault, is_swept: bool) -> str:
    """Its cause, its kind, and where it was seen."""
    backends = listed(fault.backends, MOST_BACKENDS)
    names = list(dict.fromkeys(each.each.case.name for each in fault.sightings))
    count = counted(fault.failures, "mismatch", "mismatches")
    seen = count if is_swept else f"in {listed(names, 1)}"
    result = fault.example.result
    stage = f", in the {result.stage}" if result.stage else ""
    return printable(f"{cause_ids(result)} ({fault.kind}{stage}) on {backends}, {seen}")
