"""A sweep as JSON. A shard's report also holds all that merging needs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from padcheck.core.diagnosis import Claim, Diagnosis
from padcheck.core.fingerprint import Fingerprint
from padcheck.core.results import Comparison, Difference, Explanation, Origin, Output, Result
from padcheck.core.run import Run
from padcheck.core.stages import Blame
from padcheck.core.traits import trait_words
from padcheck.drivers.faults import faults_in
from padcheck.drivers.sweep.boundary import Boundary, Edge, Threshold
from padcheck.drivers.sweep.findings import Finding
from padcheck.drivers.sweep.result import Sweep
from padcheck.drivers.sweep.space import ORDER
from padcheck.drivers.sweep.suspicions import Lead, Proof
from padcheck.drivers.sweep.tally import Example
from padcheck.formats.cases.write import case_keys
from padcheck.formats.json_report import (
    FORMAT,
    accounts_entry,
    backend_entry,
    baseline_entry,
    fault_entry,
    stage_entry,
)


def sweep_document(sweep: Sweep, run: Run) -> dict[str, Any]:
    """`run` is the sweep's own, after any baseline has been applied to it."""
    results = [each.results[0] for each in run.cases]
    return {
        "format": FORMAT,
        "space": sweep.space,
        "total": sweep.total,
        "covered": sweep.covered,
        "reached": sweep.reached,
        "backends": [backend_entry(backend) for backend in sweep.backends],
        "left_out": sweep.left_out,
        "checked": sweep.checked,
        "unconfirmed": sweep.reduction.unconfirmed,
        "unexamined": sweep.unexamined,
        **accounts_entry(run),
        "faults": [fault_entry(fault) for fault in faults_in(run.cases)],
        "findings": list(map(_finding, sweep.findings, results)),
        **baseline_entry(run),
    } | ({"shard": _shard_state(sweep)} if sweep.shard else {})


def _finding(finding: Finding, result: Result) -> dict[str, Any]:
    keys = ("backend", "op", "verdict", "cause", "kind", "count", "condition", "message")
    entry = {key: getattr(finding, key) for key in keys}
    if finding.dtype != "float32":
        entry["dtype"] = finding.dtype
    if result.documented:
        entry["doc"] = result.documented.doc
    if result.standing:
        entry["baseline"] = result.standing.state
    if result.remarks:
        entry["remarks"] = result.remarks
    if result.traceback:
        entry["traceback"] = result.traceback
    if finding.group.earlier:
        entry["after"] = list(map(case_keys, finding.group.earlier))
    return entry | stage_entry(result) | {"case": case_keys(finding.case)}


def _shard_state(sweep: Sweep) -> dict[str, Any]:
    """What a shard's report adds. Traits come with their words, so later releases can merge it."""
    assert sweep.shard is not None
    leads = sorted(sweep.reduction.proofs)
    proofs = {lead: proof for lead in leads if (proof := sweep.reduction.proofs[lead])}
    number, count = sweep.shard
    return {
        "number": number,
        "of": count,
        "ops": sweep.ops,
        "ranges": sweep.digest,
        "layers": sweep.has_layers,
        "order": ORDER,
        "hasty": sweep.hasty,
        "traits": trait_words(),
        "leads": leads,
        "proofs": [_proof_entry(lead, proof) for lead, proof in proofs.items()],
        **sweep.tally.to_json(),
    }


def _proof_entry(lead: Lead, proof: Proof) -> list[Any]:
    more = {"boundary": _boundary_entry(proof.boundary), "lead": [lead.example, lead.is_sole]}
    more["earlier"] = list(proof.earlier)
    return [lead.suspicion, proof.example, _result_entry(proof.result) | more]


def _boundary_entry(boundary: Boundary) -> list[Any]:
    edges = [[f"{traits:x}", thresholds] for traits, thresholds in boundary.edges]
    return [[f"{traits:x}" for traits in boundary.failing], edges]


def _result_entry(result: Result) -> dict[str, Any]:
    assert result.explanation is not None
    return {
        "verdict": result.verdict,
        "message": result.message,
        "cause": result.cause,
        "kind": result.kind,
        "doc": result.explanation.claim.doc or None,
        "doc_says": result.explanation.claim.says or None,
        "said": result.comparison.message,
        "fingerprint": result.explanation.fingerprint,
        "remarks": result.remarks,
        "traceback": result.traceback,
        "gist": result.gist,
        "combined_with": result.causes[1:],
        "other_causes": result.other_causes,
        "claim_about": result.explanation.claim.cause,
        "origin": result.explanation.origin,
        "blame": result.blame,
        "shape": result.output and result.output.shape,
        "difference": result.difference and _difference_entry(result.difference),
    }


def _difference_entry(difference: Difference) -> dict[str, Any]:
    """The cells around the first wrong one, which are what a report's example shows."""
    keys = ("cell", "cells", "start", "offset", "expected", "got")
    return {key: getattr(difference, key) for key in keys}


def _read_difference(entry: Mapping[str, Any]) -> Difference:
    return Difference(
        cell=tuple(entry["cell"]),
        cells=entry["cells"],
        start=entry["start"],
        offset=entry["offset"],
        expected=[None if value is None else float(value) for value in entry["expected"]],
        got=list(map(float, entry["got"])),
        wrong=None,
        patch=None,
    )


def read_proof(backend: str, example: Example, entry: Mapping[str, Any]) -> Proof:
    failing, edges = entry.get("boundary", ((), ()))
    boundary = Boundary(
        [int(traits, 16) for traits in failing],
        [Edge(int(traits, 16), [Threshold(*t) for t in crossed]) for traits, crossed in edges],
    )
    earlier = tuple(map(Example.read, entry.get("earlier", ())))
    return Proof(example, _read_result(backend, entry), boundary, earlier)


def _read_result(backend: str, entry: Mapping[str, Any]) -> Result:
    causes = entry["cause"], *entry.get("combined_with", ())
    rivals = tuple(entry.get("other_causes", ()))
    exact, sums, slack = entry["fingerprint"]
    explanation = Explanation(
        Diagnosis(causes, entry["message"], rivals, gist=entry.get("gist", "")),
        Claim(
            entry.get("claim_about", entry["cause"]),
            entry["kind"],
            entry["doc_says"] or "",
            entry["doc"] or "",
        ),
        Fingerprint(exact, tuple(sums), slack),
        origin=Origin(*entry["origin"]) if entry.get("origin") else None,
        blame=Blame(*entry["blame"]) if entry.get("blame") else None,
    )
    comparison = Comparison(
        entry["verdict"],
        entry["said"],
        None if entry.get("shape") is None else Output(tuple(entry["shape"]), None),
        _read_difference(entry["difference"]) if entry.get("difference") else None,
        remarks=tuple(entry.get("remarks", ())),
        traceback=entry.get("traceback", ""),
    )
    return Result(backend, comparison, explanation)
