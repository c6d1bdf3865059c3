"""A sweep's findings, in the order of its report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from padcheck.core.case import Case
from padcheck.core.diagnosis import MEASURED, UNKNOWN
from padcheck.core.dtypes import DTYPES, DType
from padcheck.core.results import Group, Result
from padcheck.core.stages import Stage
from padcheck.core.text import file_stem
from padcheck.core.verdict import Kind, Verdict
from padcheck.drivers.sweep.suspicions import Lead, Proof
from padcheck.ops.registry import OPS


@dataclass(frozen=True)
class Finding:
    op: str
    case: Case
    """The smallest natural case that shows it."""
    result: Result = field(repr=False)
    """The backend's result on that case."""
    group: Group

    @property
    def backend(self) -> str:
        return self.result.backend

    @property
    def dtype(self) -> DType:
        return self.case.dtype

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict

    @property
    def cause(self) -> str:
        return self.result.cause or UNKNOWN

    @property
    def kind(self) -> Kind:
        return self.result.kind or "unspecified"

    @property
    def stage(self) -> Stage | None:
        return self.result.stage

    @property
    def message(self) -> str:
        return self.result.message

    @property
    def count(self) -> int:
        return self.group.cases

    @property
    def condition(self) -> str:
        return self.group.condition


class Reduction(NamedTuple):
    findings: list[Finding]
    unconfirmed: Counter[str]
    """By backend: failures whose examples were right when they were run alone."""
    proofs: dict[Lead, Proof | None]
    """What a shard keeps for merging."""


def gathered(reductions: Sequence[Reduction], backends: Sequence[str]) -> Reduction:
    """All of a sweep's findings in the order of its report, each with a case that is named."""
    ops = list(OPS)

    def order(f: Finding) -> tuple[int, int, int, str, int, str, str]:
        place = backends.index(f.backend), DTYPES.index(f.dtype), ops.index(f.op)
        return (*place, f.case.grad or "", -f.count, f.cause, f.condition)

    findings = sorted((f for each in reductions for f in each.findings), key=order)
    unconfirmed = sum((each.unconfirmed for each in reductions), Counter[str]())
    proofs = {key: proof for each in reductions for key, proof in each.proofs.items()}
    return Reduction(list(_named(findings)), unconfirmed, proofs)


def _named(findings: Iterable[Finding]) -> Iterator[Finding]:
    used: Counter[str] = Counter()
    for finding in findings:
        gradient = [f"{finding.case.grad}-gradient"] if finding.case.grad else []
        verdict = [finding.verdict] if finding.cause in (UNKNOWN, MEASURED) else []
        dtype = [] if finding.dtype == "float32" else [finding.dtype]
        name = file_stem(finding.backend, finding.op, *dtype, *gradient, finding.cause, *verdict)
        used[name := name.replace("_", "-").lower()] += 1
        if used[name] > 1:
            name += f"-{used[name]}"
        about = f"On {finding.backend}: {finding.message}. When: {finding.condition}."
        yield replace(finding, case=finding.case.changed(name=name, description=about))
