"""Sweeps every backend, runs each finding's repro script, and publishes the findings.

Each backend's sweep is kept in build/sweeps/, so that an interrupted run can go on. Given
backends' names, it sweeps only those, and publishes nothing.
"""

from __future__ import annotations

import json
import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from padcheck.backends.registry import backend_from, select
from padcheck.core.run import BackendInfo
from padcheck.drivers.repro.reproduce import reproduce
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.team import default_jobs
from padcheck.formats.cases.load import case_from_keys
from padcheck.present.markdown_text import escaped
from padcheck.present.summary import version_text

ROOT = Path(__file__).parent.parent
KEPT = ROOT / "build/sweeps"
WHOLE = ("torch", "tensorflow", "onnxruntime", "tfjs-cpu", "tfjs-wasm", "opencv", "pillow")
BUDGET = 60
"""Seconds for each of the other backends."""
TIMEOUT = 30
ONEDNN_OFF = "-without-onednn"
"""Ends the name of a second sweep, since TensorFlow's switch changes what it gets wrong."""
NOT_GEOMETRY = ("name", "description")


def backend_name(name):
    return name.removesuffix(ONEDNN_OFF)


def set_onednn_for(name):
    """Left alone, the switch follows the processor. It is on for most x86 ones."""
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0" if name.endswith(ONEDNN_OFF) else "1"


def swept(name):
    path = KEPT / f"{name}.json"
    if not path.exists():
        budget = [] if backend_name(name) in WHOLE else ["--budget", str(BUDGET)]
        flags = ["-b", backend_name(name), "--json", path, "--timeout", str(TIMEOUT), *budget]
        subprocess.run(
            [sys.executable, "-m", "padcheck", "sweep", "--exit-zero", *flags],
            check=True,
            stdout=subprocess.DEVNULL,
        )
    return json.loads(path.read_bytes())


def verified(name):
    """The backend's sweep, with `reproduces` on each finding."""
    set_onednn_for(name)
    report = swept(name)

    def verify(findings):
        with Session(backend_from(backend_name(name)), TIMEOUT) as session:
            for finding in findings:
                trial = reproduce(case_from_keys(finding["case"]), session).run
                finding["reproduces"] = bool(trial and trial.reproduces)

    untried = [finding for finding in report["findings"] if "reproduces" not in finding]
    jobs = min(default_jobs(), len(untried))
    with ThreadPoolExecutor(max(jobs, 1)) as pool:
        list(pool.map(verify, [untried[job::jobs] for job in range(jobs)]))
    (KEPT / f"{name}.json").write_text(json.dumps(report))
    print(f"{name}: {len(published(report))} findings", flush=True)
    return report


def flow(keys):
    return yaml.safe_dump(keys, default_flow_style=True, sort_keys=False, width=10**6).strip()


def published(report):
    return [finding for finding in report["findings"] if finding["reproduces"]]


def summary_row(name, report):
    (entry,), found = report["backends"], published(report)
    settings = {key: entry[key] for key in entry if key not in ("name", "version")}
    version = version_text(BackendInfo(name, entry["version"], settings))
    figures = [
        report["checked"][backend_name(name)],
        sum(finding["count"] for finding in found),
        len(found),
        sum(finding["kind"] == "bug" for finding in found),
        sum(finding["cause"] == "unknown" for finding in found),
    ]
    share = f"{100 * report['covered'] / report['total']:.3g}%"
    return f"| [{name}](#{name}) | {version} | {share} | {' | '.join(f'{n:,}' for n in figures)} |"


def section(name, report):
    lines = [f"## {name}", ""]
    if found := published(report):
        lines += ["| Op | Cause | Kind | When | Smallest case | There |", "|---" * 6 + "|"]
    for finding in found:
        kind = f"[{finding['kind']}]({finding['doc']})" if "doc" in finding else finding["kind"]
        keys = {key: value for key, value in finding["case"].items() if key not in NOT_GEOMETRY}
        there = escaped(f"{finding['verdict']}: {finding['message']}"[:200])
        cells = [finding["op"], f"`{finding['cause']}`", kind, escaped(finding["condition"])]
        lines.append(f"| {' | '.join(cells)} | `{flow(keys)}` | {there} |")
    if not found:
        lines.append("No findings.")
    if left := len(report["findings"]) - len(found):
        lines += ["", f"Left out, since the repro script didn't fail on its own: {left}."]
    return "\n".join(lines)


def findings_page(reports):
    found = [finding for report in reports.values() for finding in published(report)]
    space, backends = next(iter(reports.values()))["space"], set(map(backend_name, reports))
    return "\n\n".join([
        "# Findings",
        f"{len(found)} findings on {len(backends)} backends, from `make findings` on "
        f"{platform.machine()}. Each one's repro script was run, and failed. A smallest case "
        "can be saved as a case file as it stands. [Causes](../docs/causes.md) explains the ids "
        "and the kinds.",
        f"A backend that covered less than all of the space had {BUDGET} seconds, and took the "
        "simplest cases first, so it has faults that aren't listed here.",
        "\n".join([
            "| Backend | Version | Covered | Checked | Failed | Findings | Bugs | Unknown cause |",
            "|---|---" + "|--:" * 6 + "|",
            *[summary_row(name, report) for name, report in reports.items()],
        ]),
        "## The space",
        "\n".join(f"- {line}" for line in space),
        *[section(name, report) for name, report in reports.items()],
    ]) + "\n"  # fmt: skip


def smallest_cases(reports):
    """One for each cause of a wrong output, so that a run of the shipped cases stays readable."""
    by_cause = {}
    for report in reports.values():
        for finding in published(report):
            named = finding["cause"] not in ("unknown", "geometry", "measured")
            if named and finding["verdict"] in ("shape", "value"):
                by_cause.setdefault(finding["cause"], finding)
    lines = ["# The smallest case of each cause that sweeps found. Written by: make findings"]
    lines += ["defaults: {tags: [finding]}", "cases:"]
    for cause, finding in sorted(by_cause.items()):
        keys = {key: value for key, value in finding["case"].items() if key not in NOT_GEOMETRY}
        about = {"name": f"found-{cause}", "description": f"Found on {finding['backend']}."}
        lines.append(f"  - {flow(about | keys)}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    KEPT.mkdir(parents=True, exist_ok=True)
    names = [backend.name for backend in select(["all"]).backends]
    if "tensorflow" in names:
        names.insert(names.index("tensorflow") + 1, f"tensorflow{ONEDNN_OFF}")
    all_reports = {name: verified(name) for name in sys.argv[1:] or names}
    if not sys.argv[1:]:
        (ROOT / "reports/findings.md").write_text(findings_page(all_reports), "utf-8")
        (ROOT / "cases/sweep-findings.yaml").write_text(smallest_cases(all_reports), "utf-8")
