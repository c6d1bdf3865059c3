"""What the HTML report shows besides a run's results: data, exhibits, case files and scripts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from padcheck.backends.backend import Backend
from padcheck.core.layer import Tensors
from padcheck.core.results import KEPT_CELLS, CaseResult, Result
from padcheck.core.run import Run
from padcheck.drivers.exhibits.exhibit import Exhibit
from padcheck.drivers.exhibits.mismatch import step_exhibit, whole_exhibit
from padcheck.drivers.repro.script import Script, can_script, script_for
from padcheck.formats.cases.write import yaml_after

CELLS_FOR_ALL, FEWEST_CELLS = 2**17, 64
"""Mismatches share these, so that many large outputs don't make a page too large to open."""
LARGEST_DATA = 2**22
"""A larger case's data isn't built again."""
MOST_LISTED = 2**14
"""The numbers that a case file may list under one key."""


class Detail(NamedTuple):
    whole: Exhibit | None
    step: Exhibit | None
    """A chain's step that is wrong alone."""
    script: Script | None
    """None for a large case, and for output that was written down or merged from shards."""


class CaseDetail(NamedTuple):
    file: str | None
    """None if it would list too many numbers."""
    data: Tensors | None
    mismatches: Mapping[str, Detail]
    """By the result's label."""


Details = Mapping[str, CaseDetail]
"""By name, for the cases that have a mismatch."""


def details_of(
    run: Run, backends: Sequence[Backend], cells_for_all: int = CELLS_FOR_ALL
) -> Details:
    """The backends must be those that ran, since their facts decide how they spell a case."""
    by_name = {backend.name: backend for backend in backends}
    share = cells_for_all // max(sum(len(each.mismatches) for each in run.cases), 1)
    most_cells = min(max(share, FEWEST_CELLS), KEPT_CELLS)
    return {
        each.case.name: _case_detail(each, by_name, most_cells)
        for each in run.cases
        if each.mismatches
    }


def _case_detail(each: CaseResult, backends: Mapping[str, Backend], most_cells: int) -> CaseDetail:
    case = each.case
    data = case.tensors() if case.total_cells <= LARGEST_DATA else None
    mismatches = {
        result.label: Detail(
            whole_exhibit(each, result, data, most_cells),
            data and step_exhibit(case, result, data, most_cells),
            _script(each, result, backends.get(result.backend)),
        )
        for result in each.mismatches
    }
    return CaseDetail(_case_file(each), data, mismatches)


def _case_file(each: CaseResult) -> str | None:
    values = [
        value for part in (each.case, *each.case.chain) for value in part.field_values().values()
    ]
    if any(isinstance(value, tuple) and len(value) > MOST_LISTED for value in values):
        return None
    return yaml_after(each.group.earlier if each.group else (), each.case)


def _script(each: CaseResult, result: Result, backend: Backend | None) -> Script | None:
    """A script makes one call, so it can't show a fault that needs earlier ones."""
    assert result.explanation is not None
    # Where only a step shows the fault, the evidence is that step's own trial.
    evidence = result.explanation.evidence
    if not (backend and evidence) or (each.group and each.group.earlier):
        return None
    return script_for(backend, evidence, result) if can_script(backend, evidence.case) else None
