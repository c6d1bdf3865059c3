"""What the HTML report shows of each mismatch besides its result: windows, and a repro script."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from padcheck.backends.backend import Backend
from padcheck.core.case import Case
from padcheck.core.results import Result
from padcheck.core.run import Run
from padcheck.drivers.pictures import Picture, pictures_of
from padcheck.drivers.repro.script import script_for


class Detail(NamedTuple):
    pictures: list[Picture]
    script: str | None
    """None for a large case, and for output that was written down or merged from shards."""


Details = Mapping[tuple[str, str], Detail]
"""By the case's name and the result's label."""


def details_of(run: Run, backends: Sequence[Backend]) -> Details:
    """The backends must be those that ran, since their facts decide how they spell a case."""
    by_name = {backend.name: backend for backend in backends}
    return {
        (each.case.name, result.label): _detail(each.case, result, by_name.get(result.backend))
        for each in run.cases
        for result in each.mismatches
    }


def _detail(case: Case, result: Result, backend: Backend | None) -> Detail:
    assert result.fault is not None
    layer, evidence = result.fault.diagnosis.layer, result.fault.evidence
    pictures = {}
    if case.has_output or layer:
        cell = result.difference.cell if result.difference else None
        pictures = pictures_of(case, {"actual": layer} if layer else {}, cell)
    script = script_for(backend, evidence, result).text if backend and evidence else None
    return Detail(list(pictures.values()), script)
