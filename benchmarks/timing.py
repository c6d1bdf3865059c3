"""Timing for the benchmarks. Each figure is a ratio of two times taken in turn, in one run."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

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
    """Prints the median of the rounds' ratios, since a shared machine's speed drifts."""
    pairs = []
    for number in range(rounds):
        first, second = map(seconds, (other, ours) if number % 2 else (ours, other))
        pairs.append((second, first) if number % 2 else (first, second))
    ratios = sorted(pair[0] / pair[1] for pair in pairs)
    times = " / ".join(f"{median(each):.3g} s" for each in zip(*pairs, strict=True))
    figure = f"{median(ratios):.2f}, from {ratios[0]:.2f} to {ratios[-1]:.2f}"
    print(f"{what}: {times}; ratio {figure} (target: at most {target:g})", flush=True)
