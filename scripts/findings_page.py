"""The text of reports/findings.md."""

from __future__ import annotations

import platform
from typing import NamedTuple

import yaml

from padcheck.core.results import CaseResult
from padcheck.core.text import counted
from padcheck.drivers.faults import faults_in
from padcheck.drivers.sweep.result import Sweep
from padcheck.formats.cases.write import case_keys
from padcheck.present.faults import UNNAMED, under_headings
from padcheck.present.markdown_text import code_block, escaped
from padcheck.present.summary import version_text
from padcheck.present.text import cause_ids, emitted_lines, stage_text

NOT_GEOMETRY = ("name", "description")
WRONG_OUTPUT = ("shape", "value")
LONGEST_MESSAGE = 300
DEPLOYED = "# Converters and data types"


class Published(NamedTuple):
    name: str
    sweep: Sweep
    findings: list[CaseResult]
    """Those whose repro scripts failed."""
    left_out: int
    """How many didn't."""
    dtype: str = ""


def flow(case):
    keys = {k: v for k, v in case_keys(case).items() if k not in NOT_GEOMETRY}
    return yaml.safe_dump(keys, default_flow_style=True, sort_keys=False, width=10**6).strip()


def table(headings, rules, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rules, *rows))


def kind_text(fault):
    claim = fault.example.result.documented
    kind, stage = (
        f"[{fault.kind}]({claim.doc})" if claim else fault.kind,
        fault.example.result.stage,
    )
    return f"{kind}, in the {stage}" if stage else kind


def faults_table(numbers, faults):
    rows = []
    for heading, group in under_headings(faults):
        rows.append(["", f"**{heading}**", "", ""])
        for fault in group:
            number = numbers[id(fault)]
            link = f"[{number}](#fault-{number.lower()})"
            rows.append([link, escaped(fault.title), ", ".join(fault.backends), kind_text(fault)])
    return table(["No.", "Fault", "Backends", "Kind"], ["--:", "---", "---", "---"], rows)


def stage_parts(result):
    if result.blame:
        yield f"{escaped(stage_text(result))}."
    if lines := emitted_lines(result):
        yield code_block("\n".join(lines), "text")


def fault_section(number, fault):
    each, result = fault.example
    about = f"Cause `{cause_ids(result)}`, kind {kind_text(fault)}."
    if result.claim:
        about += f" {escaped(result.claim.says)}"
    message = result.message
    if result.said not in message:
        message += f'. It said: "{result.said}"'
    message = message[:LONGEST_MESSAGE] + ("…" if message[LONGEST_MESSAGE:] else "")
    findings = [
        f"- {seen.backend}, {found.case.op} ({seen.verdict}): {escaped(found.group.condition)}"
        for found, seen in fault.sightings
    ]
    return "\n\n".join([
        f"### Fault {number}",
        f"**{escaped(fault.title)}.** {about}",
        f"On {result.backend}, `{flow(each.case)}`: {escaped(message)}",
        *stage_parts(result),
        "\n".join(findings),
    ])  # fmt: skip


def backend_row(published, faults):
    name, sweep, findings, left_out, dtype = published
    (info,) = sweep.backends
    ours = {id(each) for each in findings}
    own = [fault for fault in faults if any(id(each) in ours for each, _ in fault.sightings)]
    figures = [
        sweep.checked[info.name],
        sum(each.group.cases for each in findings),
        len(findings),
        left_out,
        len(own),
        sum(fault.kind == "bug" for fault in own),
    ]
    share = f"{100 * sweep.covered / sweep.total:.3g}%"
    return [
        f"{name} in {dtype}" if dtype else name,
        version_text(info),
        share,
        *[f"{figure:,}" for figure in figures],
    ]


def opening(sweeps, faults):
    results = [each.results[0] for published in sweeps for each in published.findings]
    wrong = [result for result in results if result.verdict in WRONG_OUTPUT]
    unknown = sum(result.cause == "unknown" for result in wrong)
    backends = {published.sweep.backends[0].name for published in sweeps}
    bugs = counted(sum(fault.kind == "bug" for fault in faults), "bug")
    return (
        f"`make findings` found {len(faults)} faults on {len(backends)} backends, on "
        f"{platform.machine()}, and {bugs} are among them. They group {len(results)} findings, "
        f"each with a repro script that was run, and failed. Of the {len(wrong)} findings with a "
        f"wrong output, {unknown} ({unknown / len(wrong):.1%}) have an `unknown` cause. "
        "[Causes](../docs/causes.md) explains the ids, the kinds and the grouping. "
        "[Converters and data types](#converters-and-data-types) come after these."
    )


def backends_table(sweeps, faults):
    headings = ["Backend", "Version", "Covered", "Checked", "Failed", "Findings", "Left out"]
    rows = [backend_row(published, faults) for published in sweeps]
    return table([*headings, "Faults", "Bugs"], ["---"] * 2 + ["--:"] * 7, rows)


def frameworks_part(sweeps, seconds):
    faults = faults_in([each for published in sweeps for each in published.findings])
    numbers = {id(fault): str(number) for number, fault in enumerate(faults, 1)}
    return "\n\n".join([
        "# Findings",
        opening(sweeps, faults),
        faults_table(numbers, faults),
        "## The backends",
        f"A backend that covered less than all of the space checked cases for {seconds} seconds, "
        "so it has faults that aren't listed here, and some of its examples may not be shrunk. A "
        "finding is left out if its repro script didn't fail. `tensorflow` ran with "
        "`TF_ENABLE_ONEDNN_OPTS=1`, and `tensorflow-without-onednn` with 0: a fault that only one "
        "of them has needs that setting.",
        backends_table(sweeps, faults),
        "## The space",
        "\n".join(f"- {line}" for line in sweeps[0].sweep.space),
        "## Each fault",
        "An example can be saved as a case file as it stands. Below it is the condition of each "
        f"finding. {UNNAMED}",
        *[fault_section(numbers[id(fault)], fault) for fault in faults],
    ]) + "\n"  # fmt: skip


def deployed_part(sweeps, route_seconds, type_seconds):
    faults = faults_in([each for published in sweeps for each in published.findings])
    numbers = {id(fault): f"D{number}" for number, fault in enumerate(faults, 1)}
    staged = [fault for fault in faults if fault.example.result.stage]
    silent = [
        f for f in staged if f.example.result.stage == "converter" and f.verdict in WRONG_OUTPUT
    ]
    return "\n\n".join([
        DEPLOYED,
        f"Sweeps of the [routes](../docs/routes.md) found {counted(len(staged), 'fault')}, and in "
        f"{len(silent)} of them a converter gives a wrong output without an error. Sweeps in "
        f"[narrower types](../docs/types.md) found {len(faults) - len(staged)} more. Each finding "
        "here has a repro script that was run, and failed. A finding is left off this page if a "
        "route's source framework is at fault, or if its case does the same in float32.",
        faults_table(numbers, faults),
        "## The routes and types",
        f"Each route was swept for {route_seconds} seconds, and each type for {type_seconds}. So "
        "all have faults that aren't listed, and many examples aren't shrunk. A name that ends in "
        "`-dynamic` is that route with `--dynamic`. A route shows one finding for each "
        "fault, and Failed counts only the failures of the findings that are shown.",
        backends_table(sweeps, faults),
        "## Each fault of a route or a type",
        *[fault_section(numbers[id(fault)], fault) for fault in faults],
    ]) + "\n"  # fmt: skip
