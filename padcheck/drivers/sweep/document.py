"""A sweep as JSON. A shard's report also holds all that merging needs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from padcheck.core.diagnosis import Claim, Diagnosis
from padcheck.core.fingerprint import Fingerprint
from padcheck.core.results import Comparison, Fault, Result
from padcheck.core.run import Run
from padcheck.core.traits import trait_words
from padcheck.drivers.sweep.findings import Finding
from padcheck.drivers.sweep.result import Sweep
from padcheck.formats.cases.write import case_keys
from padcheck.formats.json_report import FORMAT, accounts_entry, backend_entry, baseline_entry


def sweep_document(sweep: Sweep, run: Run) -> dict[str, Any]:
    """`run` is the sweep's own, after any baseline has been applied to it."""
    results = [each.results[0] for each in run.cases]
    return {
        "format": FORMAT,
        "space": sweep.space,
        "total": sweep.total,
        "covered": sweep.covered,
        "backends": [backend_entry(backend) for backend in sweep.backends],
        "left_out": sweep.left_out,
        "checked": sweep.checked,
        "unconfirmed": sweep.reduction.unconfirmed,
        "unexamined": sweep.unexamined,
        **accounts_entry(run),
        "findings": list(map(_finding, sweep.findings, results)),
        **baseline_entry(run),
    } | ({"shard": _shard_state(sweep)} if sweep.shard else {})


def _finding(finding: Finding, result: Result) -> dict[str, Any]:
    keys = ("backend", "op", "verdict", "cause", "kind", "count", "condition", "message")
    entry = {key: getattr(finding, key) for key in keys}
    if result.documented:
        entry["doc"] = result.documented.doc
    if result.standing:
        entry["baseline"] = result.standing.state
    if result.remarks:
        entry["remarks"] = result.remarks
    if result.traceback:
        entry["traceback"] = result.traceback
    return entry | {"case": case_keys(finding.case)}


def _shard_state(sweep: Sweep) -> dict[str, Any]:
    """What a shard's report adds. Traits come with their words, so later releases can merge it."""
    assert sweep.shard is not None
    proofs = [
        [suspicion, example, _proof_entry(result)]
        for suspicion, (example, result) in sorted(sweep.reduction.proofs.items())
    ]
    number, count = sweep.shard
    return {
        "number": number,
        "of": count,
        "ops": sweep.ops,
        "ranges": sweep.digest,
        "traits": trait_words(),
        "proofs": proofs,
        **sweep.tally.to_json(),
    }


def _proof_entry(result: Result) -> dict[str, Any]:
    assert result.fault is not None
    return {
        "verdict": result.verdict,
        "message": result.message,
        "cause": result.cause,
        "kind": result.kind,
        "doc": result.fault.claim.doc or None,
        "doc_says": result.fault.claim.says or None,
        "said": result.said,
        "fingerprint": result.fault.fingerprint,
        "remarks": result.remarks,
        "traceback": result.traceback,
    }


def proven_result(backend: str, entry: Mapping[str, Any]) -> Result:
    """Reads what a shard's report holds of a result."""
    exact, sums, slack = entry["fingerprint"]
    fault = Fault(
        Diagnosis((entry["cause"],), entry["message"]),
        Claim(entry["cause"], entry["kind"], entry["doc_says"] or "", entry["doc"] or ""),
        Fingerprint(exact, tuple(sums), slack),
    )
    comparison = Comparison(
        entry["verdict"],
        entry["said"],
        remarks=tuple(entry.get("remarks", ())),
        traceback=entry.get("traceback", ""),
    )
    return Result(backend, comparison, fault)
