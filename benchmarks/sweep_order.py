"""How much of what a whole sweep finds is found within a budget, and how long that takes.

Usage: sweep_order.py [BACKEND | planted | published]... The long sweeps are read from
$KEEP_REPORTS_IN if they are there, and are kept there. $BUDGETS lists the seconds to try.
"""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from pathlib import Path

from timing import PADCHECK, ROOT, command, seconds

from padcheck.core.diagnosis import UNNAMED_CAUSES

BACKENDS = ("onnxruntime", "torch", "tfjs-cpu")
BUDGETS = tuple(map(int, os.environ.get("BUDGETS", "5 10 20").split()))
ALL_SECONDS = 545
"""With its grace, that is ten minutes."""
PLANTED = ROOT / "tests/drivers/sweep/optimised"


def swept(report: Path, *arguments: object) -> tuple[dict, float]:
    took = seconds(command(PADCHECK, "sweep", "--json", report, *arguments))
    return json.loads(report.read_bytes()), took


def is_among(fault: dict, others: list[dict]) -> bool:
    """Part of a space may show a fault in fewer ops. An unnamed one must also have its title."""
    is_named = fault["cause"] not in UNNAMED_CAUSES
    return any(
        other["cause"] == fault["cause"]
        and set(other["ops"]) & set(fault["ops"])
        and (is_named or other["title"].partition(":")[2] == fault["title"].partition(":")[2])
        for other in others
    )


def curve(backend: str, folder: Path) -> None:
    if not (kept := folder / f"{backend}.json").exists():
        swept(kept, "-b", backend)
    faults = json.loads(kept.read_bytes())["faults"]
    for budget in BUDGETS:
        report, took = swept(folder / "part.json", "-b", backend, "--budget", budget)
        missed = [fault["title"] for fault in faults if not is_among(fault, report["faults"])]
        found = f"{len(faults) - len(missed)} of {len(faults)} faults"
        print(f"{backend}, --budget {budget}: {found} in {took:.1f} s, {report['covered']:,} cases")
        print("".join(f"  missed: {title}\n" for title in missed), end="", flush=True)


def planted(folder: Path) -> None:
    """Each is swept as its author would, with no --op. Only one that is missed gets longer."""
    sys.path.append(str(PLANTED))
    from optimised import FAULTS

    missed = FAULTS
    for budget in (["--budget", "10"], []):
        still_missed, longest = [], 0.0
        for fault in missed:
            backend = f"mine={fault.path}:{fault.name}"
            report, took = swept(folder / "part.json", "-b", backend, *budget)
            longest = max(longest, took)
            if not report["findings"]:
                still_missed.append(fault)
        missed, how = still_missed, " ".join(budget) or "whole"
        found = f"{len(FAULTS) - len(missed)} of {len(FAULTS)}"
        print(f"planted, {how}: {found}, in {longest:.1f} s at most")
        print("".join(f"  missed: {fault.name}\n" for fault in missed), end="", flush=True)


def published_faults() -> list[tuple[str, str, set[tuple[str, ...]]]]:
    """Each one's title and cause, and the backend, op and verdict of each of its findings."""
    page, faults = (ROOT / "reports/findings.md").read_text("utf-8"), []
    for section in page.partition("\n# Converters")[0].split("### Fault ")[1:]:
        title, cause = re.search(r"\*\*(.*)\.\*\* Cause `([\w-]+)", section).groups()
        faults.append((title, cause, set(re.findall(r"^- (\S+), (\w+) \((\w+)\)", section, re.M))))
    return faults


def as_published(report: dict) -> list[dict]:
    """The page has another name for a backend with oneDNN off, as it is on some processors."""
    without = {each["name"] for each in report["backends"] if each.get("onednn") is False}
    renamed = [
        each | {"backend": f"{each['backend']}-without-onednn"}
        for each in report["findings"]
        if each["backend"] in without
    ]
    return [*report["findings"], *renamed]


def published(folder: Path) -> None:
    """A fault with no named cause counts only where the same verdict has no named cause either."""
    if not (kept := folder / "all.json").exists():
        print(f"-b all took {swept(kept, '-b', 'all', '--budget', ALL_SECONDS)[1]:.0f} s")
    findings = as_published(json.loads(kept.read_bytes()))
    named = {(each["backend"], each["op"], each["cause"]) for each in findings}
    unnamed = {
        (each["backend"], each["op"], each["verdict"])
        for each in findings
        if each["cause"] in UNNAMED_CAUSES
    }
    faults, missed = published_faults(), []
    for title, cause, seen in faults:
        has_cause = any((backend, op, cause) in named for backend, op, _ in seen)
        if not (seen & unnamed if cause in UNNAMED_CAUSES else has_cause):
            missed.append(f"{title} ({cause} on {', '.join(sorted({each[0] for each in seen}))})")
    print(f"published, --budget {ALL_SECONDS}: {len(faults) - len(missed)} of {len(faults)} faults")
    print("".join(f"  missed: {title}\n" for title in missed), end="", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        chosen = Path(os.environ.get("KEEP_REPORTS_IN", temporary))
        for name in sys.argv[1:] or [*BACKENDS, "planted", "published"]:
            if name == "planted":
                planted(chosen)
            elif name == "published":
                published(chosen)
            else:
                curve(name, chosen)
