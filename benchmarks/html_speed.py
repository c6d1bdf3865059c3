"""How the HTML report does with 10,000 cases: writing it, opening it, and using it.

Writing is held against running the cases, and each step of a reader against a page of 100 cases.
Usage: html_speed.py [CASES]
"""

from __future__ import annotations

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from timing import ROOT

from padcheck.backends.registry import select
from padcheck.backends.tfjs.browser import find_browser
from padcheck.drivers.details import details_of
from padcheck.drivers.run import run_cases
from padcheck.ops.registry import build_case
from padcheck.present.html.page import html_text

CASES, FEW_CASES, ROUNDS = 10_000, 100, 5
KERNELS = ("right", "same_wrong_side")
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


def write_page(path: Path, count: int) -> Path:
    cases = [
        build_case(
            {
                "name": f"case-{n}",
                "op": ("conv", "max_pool", "avg_pool")[n % 3],
                "shape": [4 + n % 13, 4 + n % 17],
                "filter": 1 + n % 4,
                "stride": 1 + n % 5,
                "pad": "same",
            }
        )
        for n in range(count)
    ]
    selection = select([f"{name}={ROOT / 'tests/kernels.py'}:{name}" for name in KERNELS])
    began = time.process_time()
    run = run_cases(cases, selection)
    ran = time.process_time()
    path.write_text(html_text(run, details_of(run, selection.backends)), "utf-8")
    running, writing = ran - began, time.process_time() - ran
    print(
        f"{count:,} cases on {len(KERNELS)} kernels, with {len(run.mismatches):,} mismatches: "
        f"{path.stat().st_size / 1e6:.1f} MB. CPU seconds of the main process: "
        f"{writing:.2f} to write the page / {running:.2f} to run them; "
        f"ratio {writing / running:.2f}"
    )
    return path


def use_pages(long: Path, short: Path) -> None:
    """The CPU time of the page's own thread, which a busy machine changes little."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=OFFLINE)
        rounds = [
            [one_visit(browser.new_page(), path) for path in (long, short)] for _ in range(ROUNDS)
        ]
    print("The long page / the short one:")
    for what in rounds[0][0]:
        many, few = (median(visits[side][what] for visits in rounds) for side in (0, 1))
        print(f"{what}: {many:.3f} s / {few:.3f} s; ratio {many / few:.1f}")


def one_visit(page, path: Path) -> dict[str, float]:
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    steps = {
        "opening the page": lambda: page.goto(path.as_uri()),
        "choosing a filter": lambda: page.select_option("[name=backend]", KERNELS[1]),
        "opening a result": lambda: page.click("#faults .item"),
        "the first search": lambda: page.fill("[name=q]", "case-99"),
        "a later search": lambda: page.fill("[name=q]", "case-98"),
        "a search that goes through all code": lambda: page.fill("[name=q]", "nowhere"),
    }
    times, spent = {}, 0.0
    for what, step in steps.items():
        step()
        page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        times[what], spent = metrics["TaskDuration"] - spent, metrics["TaskDuration"]
    page.close()
    return times


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else CASES
    with tempfile.TemporaryDirectory() as folder:
        short = write_page(Path(folder, "short.html"), FEW_CASES)
        use_pages(write_page(Path(folder, "long.html"), count), short)
