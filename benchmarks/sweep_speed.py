"""Whole sweeps beside an earlier commit's and beside plain loops, and how a sweep grows.

Usage: sweep_speed.py [BACKEND | BACKEND:whole | BACKEND:windows | scaling]...
A backend alone runs beside its plain loop, and one with ranges beside the earlier commit. The
sweeps' JSON is kept in $KEEP_REPORTS_IN, if set, and $JOBS is passed on as --jobs. It needs Linux.
"""

from __future__ import annotations

import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import psutil
from timing import ROOT

RANGES = {"whole": "{mixed: true}", "windows": "{op: [conv, max_pool, avg_pool], size: 1..24}"}
DEFAULT_SPACE = "{mixed: true, layers: true}"
FOR_ROUTES = "{op: [conv, max_pool, avg_pool], size: 5..8}"


class Target(NamedTuple):
    every: int
    """The plain loop takes one case in so many."""
    ratio: int
    with_reference: bool = False
    ranges: str = RANGES["whole"]


TARGETS = {
    "onnxruntime": Target(19, 2),
    "jax": Target(211, 20, ranges=DEFAULT_SPACE),
    "torch": Target(7, 1, with_reference=True),
    "tfjs-cpu": Target(7, 1, with_reference=True),
    "openvino": Target(101, 10, ranges=DEFAULT_SPACE),
    "torch-onnx": Target(101, 5, ranges=FOR_ROUTES),
    "tf2onnx": Target(53, 5, ranges=FOR_ROUTES),
}
EARLIER, TARGET_OVER_EARLIER = "0ede90b", 3
BESIDE_EARLIER = [f"{backend}:{name}" for backend in ("torch", "onnxruntime") for name in RANGES]
POLL_SECONDS = 0.2
ROUNDS = int(os.environ.get("ROUNDS", "3"))


class Timed(NamedTuple):
    cases: int
    """Those that were compared."""
    seconds: float
    cpu_seconds: float
    """User and system time of every process, from start-up to the report."""
    own_seconds: float
    """The part of that which padcheck's processes took. The rest is the framework's workers'."""
    peak: float
    """Of the largest process, in MiB."""

    def __str__(self) -> str:
        share = self.own_seconds / self.cpu_seconds
        return (
            f"{self.cases:,} cases in {self.cpu_seconds:.1f} CPU s, "
            f"{self.cases / self.cpu_seconds:,.0f} for each; "
            f"padcheck {share:.0%}, the framework {1 - share:.0%}"
        )


def sweep(report: Path, backend: str, ranges: str, source: Path = ROOT) -> Timed:
    space = report.with_suffix(".yaml")
    space.write_text(ranges)
    report.unlink(missing_ok=True)
    command = [sys.executable, "-m", "padcheck", "sweep", "-b", backend]
    command += ["--json", str(report), "--space", str(space)]
    command += ["--jobs", os.environ["JOBS"]] if "JOBS" in os.environ else []
    env, start = os.environ | {"PYTHONPATH": str(source)}, time.perf_counter()
    child = psutil.Popen(command, stdout=subprocess.DEVNULL, cwd=source, env=env)
    own: dict[int, float] = {}
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        own |= own_times(child)
        time.sleep(POLL_SECONDS)
    seconds, usage = time.perf_counter() - start, ended[2]
    cases = sum(json.loads(report.read_text())["checked"].values())
    cpu_seconds = usage.ru_utime + usage.ru_stime + time_of_orphans()
    return Timed(cases, seconds, cpu_seconds, sum(own.values()), usage.ru_maxrss / 1024)


def adopt_orphans() -> None:
    """A worker's fork is killed along with it, and its CPU time would then count for no one."""
    set_child_subreaper = 36
    ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)


def time_of_orphans() -> float:
    total = 0.0
    with suppress(ChildProcessError):
        while usage := os.wait3(0)[2]:
            total += usage.ru_utime + usage.ru_stime
    return total


def own_times(command: psutil.Process) -> dict[int, float]:
    """By process: the CPU time so far of the command, and of the lanes that it started."""
    times = {}
    with suppress(psutil.Error):
        family = command.children(recursive=True)
        lanes = [each for each in family if "serve()" in " ".join(each.cmdline())]
        for process in (command, *lanes):
            times[process.pid] = sum(process.cpu_times()[:2])
    return times


def earlier_source(scratch: Path) -> Path:
    if not (source := scratch / EARLIER).exists():
        source.mkdir()
        archive = subprocess.check_output(["git", "archive", EARLIER, "padcheck"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    # Neither side should pay for compiling its modules.
    for folder in (source, ROOT):
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "padcheck"], check=True)
    return source


def at_once(backend: str, name: str, scratch: Path) -> tuple[Timed, Timed]:
    """Both commits share the cores, since a shared machine's speed drifts by a third in a minute.

    This one sweeps again and again until the earlier has ended, and its times are averaged.
    """
    ranges, source, reports = RANGES[name], earlier_source(scratch), f"{backend}-{name}"
    # Each side has a process of its own, which takes in that side's orphans.
    with ProcessPoolExecutor(2, initializer=adopt_orphans) as pool:
        earlier = pool.submit(sweep, scratch / f"{reports}-{EARLIER}.json", backend, ranges, source)
        runs = []
        while not earlier.done():
            runs.append(pool.submit(sweep, scratch / f"{reports}.json", backend, ranges).result())
    # The last had the cores to itself for a while.
    cases, *times = zip(*(runs[:-1] or runs), strict=True)
    return earlier.result(), Timed(cases[0], *map(mean, times))


def beside_the_earlier_commit(backend: str, name: str, scratch: Path) -> None:
    """Gives the median round."""
    rounds = []
    for _ in range(ROUNDS):
        earlier, now = at_once(backend, name, scratch)
        ratio = (now.cases / now.cpu_seconds) / (earlier.cases / earlier.cpu_seconds)
        rounds.append((ratio, earlier, now))
    rounds.sort()
    ratio, earlier, now = rounds[len(rounds) // 2]
    figure = f"{ratio:.2f}, from {rounds[0][0]:.2f} to {rounds[-1][0]:.2f}"
    print(f"{backend}, {RANGES[name]}: ratio {figure} (target: at least {TARGET_OVER_EARLIER})")
    print(f"  {EARLIER}: {earlier}\n  now: {now}", flush=True)


def plain_rate(backend: str, space: Path) -> float:
    every, _, with_reference, ranges = TARGETS[backend]
    space.write_text(ranges)
    loop = [sys.executable, str(ROOT / "benchmarks/plain_loop.py"), backend, str(every)]
    loop += [str(space), *["reference"] * with_reference]
    done = subprocess.run(loop, capture_output=True, check=True)
    calls, seconds = map(float, done.stdout.split()[-2:])
    return calls / seconds


def beside_a_plain_loop(backend: str, scratch: Path) -> None:
    """The loop runs before and after the sweep, since a shared machine's speed drifts."""
    report, target = scratch / f"{backend}.json", TARGETS[backend]
    before = plain_rate(backend, report.with_suffix(".yaml"))
    timed = sweep(report, backend, target.ranges)
    after = plain_rate(backend, report.with_suffix(".yaml"))
    ours = timed.cases / timed.seconds
    print(
        f"{backend}: {timed.seconds:.0f} s, {ours:,.0f}/s; plain loop {before:,.1f}/s before and "
        f"{after:,.1f}/s after; ratio {ours / mean([before, after]):.2f} "
        f"(target: at least {target.ratio})\n  {timed}",
        flush=True,
    )


def scaling(scratch: Path) -> None:
    small, large = (
        sweep(scratch / "report.json", "torch", f"{{op: max_pool, rank: 1..2, size: 1..{sizes}}}")
        for sizes in (16, 160)
    )
    cases, seconds, _, _, memory = (new / old for old, new in zip(small, large, strict=True))
    print(
        f"{cases:.0f} times the cases: {seconds:.1f} times the time, {memory:.2f} times the memory"
    )


if __name__ == "__main__":
    adopt_orphans()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(os.environ.get("KEEP_REPORTS_IN", temporary)).absolute()
        for name in sys.argv[1:] or [*BESIDE_EARLIER, *TARGETS, "scaling"]:
            if name == "scaling":
                scaling(folder)
            elif ":" in name:
                backend, _, ranges = name.partition(":")
                beside_the_earlier_commit(backend, ranges, folder)
            else:
                beside_a_plain_loop(name, folder)
