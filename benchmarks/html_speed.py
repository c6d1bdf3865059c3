"""How the HTML report does with 10,000 cases: writing it, opening it, and using it."""

from __future__ import annotations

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

CASES, ROUNDS = 10_000, 5
KERNELS = ("right", "same_wrong_side")
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


def write_page(path: Path) -> None:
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
        for n in range(CASES)
    ]
    selection = select([f"{name}={ROOT / 'tests/kernels.py'}:{name}" for name in KERNELS])
    began = time.process_time()
    run = run_cases(cases, selection)
    ran = time.process_time()
    path.write_text(html_text(run, details_of(run, selection.backends)), "utf-8")
    print(
        f"{CASES:,} cases on {len(KERNELS)} kernels, with {len(run.mismatches):,} mismatches: "
        f"{path.stat().st_size / 1e6:.1f} MB. CPU seconds of the main process: "
        f"{ran - began:.1f} to run them, and {time.process_time() - ran:.1f} to write the page."
    )


def use_page(path: Path) -> None:
    """The CPU time of the page's own thread, which a busy machine changes little."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=OFFLINE)
        times: dict[str, list[float]] = {}
        for _ in range(ROUNDS):
            for what, seconds in one_visit(browser.new_page(), path).items():
                times.setdefault(what, []).append(seconds)
    for what, each in times.items():
        print(f"{what}: {median(each):.2f} s")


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
    with tempfile.TemporaryDirectory() as folder:
        write_page(Path(folder, "report.html"))
        use_page(Path(folder, "report.html"))
