"""Joins the JSON reports of a sweep's shards. It needs no backend: each shard brings its proofs."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from padcheck.core.account import UNRECORDED
from padcheck.core.diagnosis import EARLIER_CALLS, UNKNOWN
from padcheck.core.errors import BadInput
from padcheck.core.run import BackendInfo
from padcheck.drivers.sweep.document import read_proof
from padcheck.drivers.sweep.findings import gathered
from padcheck.drivers.sweep.reduce import reduce_subject
from padcheck.drivers.sweep.result import Sweep
from padcheck.drivers.sweep.suspicions import Lead, Proof, Suspicion
from padcheck.drivers.sweep.tally import Example, Subject, Tally


class _Records:
    """An examiner that looks up what the shards found."""

    def __init__(self) -> None:
        self.leads: defaultdict[Suspicion, list[Lead]] = defaultdict(list)
        self.proofs: dict[Lead, Proof] = {}

    def add(self, shard: Any) -> None:
        for suspicion, example, is_sole in shard.get("leads", ()):
            lead = Lead(_suspicion(suspicion), Example.read(example), is_sole)
            self.leads[lead.suspicion].append(lead)
        for suspicion, example, written in shard["proofs"]:
            source, is_sole = written.get("lead", (example, True))
            lead = Lead(_suspicion(suspicion), Example.read(source), is_sole)
            self.leads[lead.suspicion].append(lead)
            self.proofs[lead] = read_proof(suspicion[0][0], Example.read(example), written)

    def lead(self, suspicion: Suspicion, examples: Sequence[Example]) -> Lead | None:
        found = self.leads[suspicion]
        asked_for = [lead for each in examples for lead in found if lead.example == each]
        if suspicion.cause == UNKNOWN:
            asked_for.sort(key=lambda lead: not lead.is_sole)
        if suspicion.cause != EARLIER_CALLS and not asked_for:
            # Early shards, which have no ranks, didn't record the example that a proof came from.
            # A shard in haste takes an example of one rank for the others too.
            is_borrowed = any(lead.example.case().rank != suspicion.rank for lead in found)
            return min(found, default=None) if is_borrowed or suspicion.cause == UNKNOWN else None
        return next(iter(asked_for), None)

    def proof(self, lead: Lead) -> Proof | None:
        return self.proofs.get(lead)


def _suspicion(written: Sequence[Any]) -> Suspicion:
    subject, *rest = written
    return Suspicion(Subject(*subject), *rest)


def merge_shards(paths: Sequence[Path]) -> Sweep:
    reports = [_read(path) for path in paths]
    try:
        _check_complete(paths, reports)
        return _merged(reports)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise BadInput(f"a shard's report is damaged ({error!r}); run that shard again") from None


def _read(path: Path) -> Any:
    try:
        report = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        remedy = "give a report that sweep --shard wrote with --json, or run that shard again"
        raise BadInput(f"{path}: isn't whole JSON; {remedy}") from None
    if not isinstance(report, dict) or "shard" not in report:
        raise BadInput(f"{path}: isn't a shard's report; write one with sweep --shard I/N --json")
    if report.get("format") != 1:
        raise BadInput(f"{path}: is in a later format; upgrade padcheck")
    return report


def _check_complete(paths: Sequence[Path], reports: list[Any]) -> None:
    def sweep_of(report: Any) -> list[Any]:
        versions = [(backend["name"], backend["version"]) for backend in report["backends"]]
        return [report["space"], versions, report["shard"]["of"]]

    def precisions(report: Any) -> list[str | None]:
        return [backend.get("precision") for backend in report["backends"]]

    problems, seen = [], dict[int, Path]()
    for path, report in zip(paths, reports, strict=True):
        if sweep_of(report) != sweep_of(reports[0]):
            problems.append(f"{path}: has another space, N, backend or version than {paths[0]}")
        elif precisions(report) != precisions(reports[0]):
            problems.append(f"{path}: was judged in another precision than {paths[0]}")
        elif report["shard"].get("order") != reports[0]["shard"].get("order"):
            divides = f"a release that divides the space in another way than {paths[0]}'s"
            problems.append(f"{path}: is from {divides}; run all shards with one release")
        elif (number := report["shard"]["number"]) in seen:
            problems.append(f"{path}: is shard {number}, and so is {seen[number]}; give each once")
        else:
            seen[number] = path
    count = reports[0]["shard"]["of"]
    if not problems and len(seen) < count:
        missing = next(number for number in range(1, count + 1) if number not in seen)
        problems.append(f"shard {missing}/{count} is missing; give the reports of all shards")
    if problems:
        raise BadInput(*problems)


def _tally_of(report: Any) -> Tally:
    """A shard without accounts still shows how many cases a working backend left unsupported."""
    tally = Tally.from_json(report["covered"], report["shard"])
    if "accounts" not in report["shard"]:
        for name in (entry["name"] for entry in report["backends"] if "error" not in entry):
            if unsupported := tally.cases - tally.checked_on(name):
                tally.accounts[name].reasons[UNRECORDED] = unsupported
    return tally


def _merged(reports: list[Any]) -> Sweep:
    tally, records, backends = Tally(), _Records(), dict[str, BackendInfo]()
    for report in reports:
        tally.merge(_tally_of(report))
        records.add(report["shard"])
        for entry in report["backends"]:
            settings = {k: v for k, v in entry.items() if k not in ("name", "version", "error")}
            info = BackendInfo(entry["name"], entry["version"], settings, named=True)
            info = backends.get(info.name, info)
            backends[info.name] = info._replace(failure=info.failure or entry.get("error"))
    first = reports[0]["shard"]
    # Traits are only ever added, so these are the ones that every shard has.
    words = min((report["shard"]["traits"] for report in reports), key=len)
    reductions = [
        reduce_subject(subject, tally, records, words)
        for subject in sorted({subject for subject, _ in tally.failures})
    ]
    reduction = gathered(reductions, list(backends))
    # Where a shard stopped early, a failure without a proof may never have been run alone.
    for backend in {name for report in reports for name in report.get("unexamined", ())}:
        del reduction.unconfirmed[backend]
    return Sweep(
        space=reports[0]["space"],
        ops=tuple(first["ops"]),
        digest=first["ranges"],
        hasty=sum(report["shard"].get("hasty", 0) for report in reports),
        has_layers=first.get("layers", False),
        total=sum(report["total"] for report in reports),
        tally=tally,
        reduction=reduction,
        backends=list(backends.values()),
    )
