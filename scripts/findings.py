"""Sweeps the backends, runs the findings' repro scripts, and publishes the findings.

Usage: findings.py [frameworks | deployed]... rewrites those parts of the page, or else both. Each
sweep is kept in build/sweeps/, so that an interrupted run can go on. Given the names of sweeps, it
makes only those, and publishes nothing. $JOBS is passed on as --jobs.

Publishing ends with findings.html. `findings.py html [BACKEND]...` rewrites only that page, from
findings.md, and doesn't run the examples of the backends that are named.
"""

from __future__ import annotations

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from findings_html import findings_html, reruns_of
from findings_listed import listed_in
from findings_page import DEPLOYED, Published, deployed_part, flow, frameworks_part

from padcheck.backends.registry import backend_from, backend_names, route_names, select
from padcheck.core.diagnosis import UNKNOWN
from padcheck.drivers.faults import faults_in
from padcheck.drivers.repro.reproduce import STARTING_SECONDS, reproduce
from padcheck.drivers.repro.script import can_script, script_for, try_script
from padcheck.drivers.sweep.document import sweep_document
from padcheck.drivers.sweep.merge import merge_shards
from padcheck.drivers.sweep.sweep import run_sweep
from padcheck.engine.judge import live_result, run_trial
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.team import default_jobs
from padcheck.formats.json_report import json_text
from padcheck.formats.ranges import read_ranges

ROOT = Path(__file__).parent.parent
KEPT, PAGE = ROOT / "build/sweeps", ROOT / "reports/findings.md"
JOBS = int(os.environ.get("JOBS", default_jobs()))
WHOLE = ("torch", "tensorflow", "onnxruntime", "tfjs-cpu", "tfjs-wasm", "opencv", "pillow")
CHECKING, BUDGET = 25, 90
"""Seconds for each of the other backends: to check cases, and in all."""
ROUTE_BUDGET, TYPE_BUDGET = 120, 20
DYNAMIC = ("torch-onnx", "torchscript-onnx", "tf2onnx")
TIMEOUT, SLOW_TIMEOUT = 10, 30


class Job(NamedTuple):
    name: str
    backend: str
    limits: dict[str, float]
    onednn: bool = True
    """Left alone, TensorFlow's switch follows the processor. It changes what is wrong."""
    dynamic: bool = False
    dtype: str = ""

    @property
    def timeout(self):
        return SLOW_TIMEOUT if backend_from(self.backend).slow else TIMEOUT

    def session(self, in_float32=False):
        """A backend that has only integers is named after the one that has the floats."""
        has_none = in_float32 and backend_from(self.backend).only_quantised
        name = self.backend.partition("-")[0] if has_none else self.backend
        return Session(backend_from(name), self.timeout)


def framework_jobs():
    for name in [backend.name for backend in select(["all"]).backends]:
        limits = {} if name in WHOLE else {"budget": BUDGET, "most_checking": CHECKING}
        yield Job(name, name, limits)
        if name == "tensorflow":
            yield Job(f"{name}-without-onednn", name, limits, onednn=False)


def deployed_jobs():
    for name in route_names():
        yield Job(name, name, {"budget": ROUTE_BUDGET})
        if name in DYNAMIC:
            yield Job(f"{name}-dynamic", name, {"budget": ROUTE_BUDGET}, dynamic=True)
    for backend in map(backend_from, backend_names()):
        for dtype in () if backend.missing() or backend.slow else backend.dtypes:
            yield Job(f"{backend.name}-{dtype}", backend.name, {"budget": TYPE_BUDGET}, dtype=dtype)


def swept(job):
    """As a single shard, whose report holds all that the sweep knew."""
    if not (path := KEPT / f"{job.name}.json").exists():
        ranges = read_ranges(None, dynamic=job.dynamic, dtypes=job.dtype)
        options = {"jobs": JOBS, "timeout": job.timeout, "shard": (1, 1), **job.limits}
        sweep = run_sweep(ranges, select([job.backend]), **options)
        if sweep.interrupted:
            raise KeyboardInterrupt
        if problems := sweep.as_run().failed_starts:
            sys.exit("\n".join(problems))
        path.write_text(json_text(sweep_document(sweep, sweep.as_run())))
    return merge_shards([path])


def is_reproduced(finding, session, in_float32):
    """In a narrower type, only what the float32 kernel doesn't do too."""
    case, (result,) = finding.case, finding.results
    if case.dtype != "float32":
        same_numbers = case.with_input(case.tensors().x).changed(dtype=None, quant=None)
        plain = live_result(same_numbers, in_float32)
        if plain.verdict == result.verdict and result.cause in (plain.cause, UNKNOWN):
            return None
    if not can_script(session.backend, case):
        run = reproduce(case, session).run
        return bool(run and run.reproduces)
    script = script_for(session.backend, run_trial(case, session), result)
    return try_script(session.backend, script, session.timeout + STARTING_SECONDS).reproduces


def reproduced(job, findings):
    """For each, whether its repro script fails. None if it has no place on the page."""
    path = KEPT / f"{job.name}.repro.json"
    known = json.loads(path.read_bytes()) if path.exists() else {}

    def try_out(some):
        with job.session() as session, job.session(in_float32=True) as plain:
            session.most_impulses = plain.most_impulses = 0
            for each in some:
                known[flow(each.case)] = is_reproduced(each, session, plain)

    untried = [each for each in findings if flow(each.case) not in known]
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(try_out, [untried[lane::JOBS] for lane in range(JOBS)]))
    path.write_text(json.dumps(known))
    return [known[flow(each.case)] for each in findings]


def published(job):
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1" if job.onednn else "0"
    sweep = swept(job)
    findings = sweep.as_run().cases
    if job.backend in route_names():
        # A script takes many seconds, so a route shows each of its own faults once.
        examples = [fault.example for fault in faults_in(findings)]
        # What a runtime does with padcheck's own graphs is in the other part.
        stages = ["converter", *(["runtime"] if backend_from(job.backend).source.runs else [])]
        findings = [each for each, result in examples if result.stage in stages]
    outcomes = reproduced(job, findings)
    name = job.backend if job.dtype else job.name
    kept = [
        replace(each, results=[replace(each.results[0], backend=name)])
        for each, fails in zip(findings, outcomes, strict=True)
        if fails
    ]
    print(f"{job.name}: {len(kept)} findings", flush=True)
    return Published(name, sweep, kept, outcomes.count(False), job.dtype)


def publish(parts):
    frameworks, heading, deployed = PAGE.read_text("utf-8").partition(DEPLOYED)
    deployed = heading + deployed
    if "frameworks" in parts:
        frameworks = frameworks_part(list(map(published, framework_jobs())), CHECKING)
    if "deployed" in parts:
        deployed = deployed_part(list(map(published, deployed_jobs())), ROUTE_BUDGET, TYPE_BUDGET)
    PAGE.write_text(f"{frameworks.rstrip()}\n\n{deployed.rstrip()}\n", "utf-8")
    publish_html()


def publish_html(left_out=()):
    jobs = {job.backend if job.dtype else job.name: job for job in deployed_jobs()}
    jobs |= {job.name: job for job in framework_jobs()}
    markdown = PAGE.read_text("utf-8")
    reruns = reruns_of(listed_in(markdown), {n: jobs[n] for n in jobs if n not in left_out})
    PAGE.with_suffix(".html").write_text(findings_html(markdown, reruns), "utf-8")


if __name__ == "__main__":
    KEPT.mkdir(parents=True, exist_ok=True)
    both = ["frameworks", "deployed"]
    if set(wanted := sys.argv[1:] or both) <= set(both):
        publish(wanted)
    elif wanted[0] == "html":
        publish_html(left_out=wanted[1:])
    else:
        jobs = {job.name: job for job in (*framework_jobs(), *deployed_jobs())}
        for chosen in wanted:
            published(jobs[chosen])
