"""The JSON report. Keys may be added within a format, and never change or go."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any

from padcheck.core.account import Account
from padcheck.core.audited import Stop
from padcheck.core.case import Case
from padcheck.core.faults import Fault
from padcheck.core.results import CaseResult, Output, Result
from padcheck.core.run import BackendInfo, Run

FORMAT = 1


def json_text(document: Mapping[str, Any]) -> str:
    return json.dumps(_finite(document), allow_nan=False) + "\n"


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become strings. Whole numbers lose their .0."""
    if isinstance(value, float):
        if not isfinite(value):
            return str(value)
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, Mapping):
        return {key: _finite(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(entry) for entry in value]
    return value


def run_document(run: Run, faults: Sequence[Fault]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "backends": [backend_entry(backend) for backend in run.backends],
        "left_out": run.left_out,
        **accounts_entry(run),
        "faults": [fault_entry(fault) for fault in faults],
        "cases": [case_entry(each) for each in run.cases],
        **baseline_entry(run),
        **_audit_entry(run),
    }


def _audit_entry(run: Run) -> dict[str, Any]:
    if (about := run.audited) is None:
        return {}
    sizes = {"sizes": [about.sizes[0], about.sizes[-1]]} if about.sizes else {}
    return {
        "model": {"name": about.model, "shapes": about.shapes, **sizes, "notes": about.notes},
        "layers": {"total": about.layers, "compared": run.layers_compared},
        "cannot_run": [_stop(stop) for stop in about.stops],
        "unread": [{"node": node, "reason": reason} for node, reason in run.unread],
    }


def _stop(stop: Stop) -> dict[str, Any]:
    entry = {key: value for key, value in stop._asdict().items() if key != "standing"}
    return entry | ({"baseline": stop.standing.state} if stop.standing else {})


def fault_entry(fault: Fault) -> dict[str, Any]:
    claim = fault.example.result.claim
    entry = {
        "title": fault.title,
        "cause": fault.cause,
        "kind": fault.kind,
        "backends": fault.backends,
        "ops": fault.ops,
        "verdict": fault.verdict,
        "count": fault.failures,
        "cases": list(dict.fromkeys(each.each.case.name for each in fault.sightings)),
    }
    if fault.dtype != "float32":
        entry["dtype"] = fault.dtype
    if stage := fault.example.result.stage:
        entry["stage"] = stage
    return entry | ({"doc": claim.doc} if claim and claim.doc else {})


def accounts_entry(run: Run) -> dict[str, Any]:
    return {"summary": {name: _account(account) for name, account in run.accounts().items()}}


def _account(account: Account) -> dict[str, Any]:
    return {
        "compared": account.compared,
        "unsupported": account.unsupported,
        "reasons": [
            {"obstacle": obstacle, "reason": text, "count": count}
            for (obstacle, text), count in account.ranked_reasons()
        ],
        "valueless": dict(sorted(account.valueless.items())),
        "remarks": [
            {"remark": remark, "count": count} for remark, count in sorted(account.remarks.items())
        ],
    }


def baseline_entry(run: Run) -> dict[str, Any]:
    if run.outdated is None:
        return {}
    return {"baseline": {"fixed": run.outdated.fixed, "stale": run.outdated.stale}}


def backend_entry(backend: BackendInfo) -> dict[str, Any]:
    failure = {"error": backend.failure} if backend.failure else {}
    return {"name": backend.name, "version": backend.version, **backend.settings, **failure}


def case_entry(each: CaseResult) -> dict[str, Any]:
    case = each.case
    about: dict[str, Any] = {
        "description": case.description,
        "source": case.source,
        "tags": case.tags,
    }
    if case.dtype != "float32":
        about |= {"dtype": case.dtype, "quant": case.quant and case.quant.model_dump()}
    about |= {"nodes": each.nodes, "warnings": case.warnings}
    if case.call:
        about |= {"call": case.call.text, "read_as": case.call.framework}
    else:
        about["step_calls"] = [
            {"step": step, "call": call.text, "read_as": call.framework}
            for step, call in case.calls_by_step.items()
        ]
    return {
        "name": case.name,
        "op": case.op,
        **{key: value for key, value in about.items() if value},
        "reference": each.reference and _output(each.reference),
        "results": [_result(case, result) for result in each.results],
    }


def _output(output: Output) -> dict[str, Any]:
    values = output.flat()
    return {"shape": output.shape} | ({} if values is None else {"values": values})


def _result(case: Case, result: Result) -> dict[str, Any]:
    entry: dict[str, Any] = {"backend": result.backend, "verdict": result.verdict}
    if result.output:
        entry |= _output(result.output)
    if result.difference:
        entry |= {
            "first_difference": result.difference.cell,
            "wrong_cells": result.difference.cells,
        }
    if case.is_chain and result.is_mismatch:
        entry["step"] = result.step
    entry |= {key: part._asdict() for key, part in result.hazard._asdict().items() if part}
    optional = {
        "baseline": result.standing and result.standing.state,
        "recorded": result.recorded,
        "cause": result.cause,
        "other_causes": result.other_causes,
        "combined_with": result.causes[1] if len(result.causes) > 1 else None,
        "kind": result.kind,
        "doc": result.documented and result.documented.doc,
        "message": result.message,
        "said": result.said,
        "obstacle": result.obstacle,
        "valueless": result.comparison.valueless,
        "remarks": result.remarks,
        "traceback": result.traceback,
    }
    return entry | {key: value for key, value in optional.items() if value} | stage_entry(result)


def stage_entry(result: Result) -> dict[str, str]:
    if (blame := result.blame) is None:
        return {}
    emitted = {"emitted": blame.emitted} if blame.emitted else {}
    return {"stage": blame.stage, "stage_reason": blame.reason, **emitted}
