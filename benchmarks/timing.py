"""Timing for the benchmarks. Each figure is a ratio of two times taken in turn, in one run."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from padcheck.backends.backend import NO_TELEMETRY

os.environ.update(NO_TELEMETRY)

ROOT = Path(__file__).parent.parent
PADCHECK = str(Path(sys.executable).with_name("padcheck"))


def command(*arguments: object) -> Callable[[], None]:
    def run() -> None:
        done = subprocess.run(list(map(str, arguments)), capture_output=True, check=False)
        if done.returncode > 1 or b"Traceback" in done.stderr:
            sys.exit(done.stderr.decode())

    return run


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(
    what: str, ours: Callable[[], object], other: Callable[[], object], target: float, rounds: int
) -> None:
    """Prints the ratio of the best times, which other load on the machine disturbs least."""
    pairs = [(seconds(ours), seconds(other)) for _ in range(rounds)]
    best, baseline = map(min, zip(*pairs, strict=True))
    times = f"{best:.3g} s / {baseline:.3g} s"
    print(f"{what}: {times} = {best / baseline:.2f} (target: at most {target:g})", flush=True)
