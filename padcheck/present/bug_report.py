"""A report in Markdown, ready to paste into the framework's tracker."""

from __future__ import annotations

import platform
from collections.abc import Iterator, Sequence
from dataclasses import replace

from padcheck import __version__
from padcheck.core.case import Case
from padcheck.core.diagnosis import UNKNOWN
from padcheck.core.results import CaseResult, Result
from padcheck.core.run import BackendInfo
from padcheck.core.verdict import Valueless
from padcheck.drivers.faults import faults_in
from padcheck.drivers.repro.script import Script, ScriptRun
from padcheck.formats.cases.write import case_yaml
from padcheck.present.markdown_text import code_block, escaped
from padcheck.present.summary import full_digits, output_text, version_text
from padcheck.present.text import (
    cause_ids,
    cause_text,
    cell_text,
    emitted_lines,
    number,
    printable_lines,
    stage_text,
)

LISTED_VALUES = 32
_LISTING = ", `{}`"
_NO_OUTPUT = "an error or an empty result, since the case has no output"
_VALUELESS: dict[Valueless | None, str] = {
    "shape-only": "Give the expected shape, and no values",
    "undefined": "Pass, though no cell is defined and so no value was compared",
    "overflow": "Pass, though cells that can overflow their type weren't compared",
    "too-coarse": "Pass, though their type rounds so much that a fault of one cell could too",
}
_KINDS = {
    "bug": "That goes against the documentation",
    "convention": "That is documented, so it is a convention rather than a bug",
    "unspecified": "The documentation doesn't settle it",
}


def bug_report(
    each: CaseResult,
    result: Result,
    infos: Sequence[BackendInfo],
    script: Script,
    trial: ScriptRun,
) -> str:
    case = each.case
    versions = {info.name: escaped(f"{info.name} {version_text(info)}".strip()) for info in infos}
    (fault,) = faults_in([replace(each, results=[result])])
    parts = [
        f"# {escaped(result.backend)}: {escaped(fault.title)}",
        escaped(case.describe()),
        *_about_the_call(case, result),
        f"- **Expected:** {_expected(each, result)}\n- **Actual:** {_actual(each, result)}",
        "## Cause",
        _cause(case, result),
        *_stage(result),
        "## To reproduce",
        "The script exits with an error while the fault is there.",
        code_block(script.text, script.language),
        "It prints:",
        code_block(trial.output, "text"),
        "## Other frameworks",
        _others(each, result, versions),
        "## Versions",
        f"- {versions[result.backend]}\n- {platform.system()} on {platform.machine()}",
    ]
    if case.source:
        parts.append(f"Related: {escaped(case.source)}")
    written = case_yaml(case.changed(observed=None))
    if len(written) < 2000:
        parts += [
            f"Found with padcheck {__version__}, from this case:",
            code_block(written, "yaml"),
        ]
    return "\n\n".join(parts) + "\n"


def _about_the_call(case: Case, result: Result) -> Iterator[str]:
    for step, call in case.calls_by_step.items():
        what = f"Step {step}" if step else "The case"
        yield f"{what} is this call, read as {escaped(call.framework)}'s:"
        yield code_block("\n".join(printable_lines(call.text)), "text")
    yield from (f"Warning: {escaped(warning)}" for warning in case.warnings)
    yield from (f"Remark: {escaped(remark)}" for remark in result.remarks)


def _stage(result: Result) -> Iterator[str]:
    if result.blame:
        yield f"{escaped(stage_text(result))}."
    if lines := emitted_lines(result):
        yield from ("The converter emitted:", code_block("\n".join(lines), "text"))


def _expected(each: CaseResult, result: Result) -> str:
    return output_text(each.reference, full_digits(result), _NO_OUTPUT, _LISTING)


def _actual(each: CaseResult, result: Result) -> str:
    digits = full_digits(result)
    text = output_text(result.output, digits, escaped(result.said or result.message), _LISTING)
    if (difference := result.difference) and each.reference:
        right, got = (number(value, digits) for value in difference.first)
        cell = cell_text(each.case, each.reference.shape, difference.cell)
        text += f". Wrong cells: {difference.cells:,}. The first, at {cell}, is {got} for {right}"
    return text


def _cause(case: Case, result: Result) -> str:
    if result.cause == UNKNOWN:
        # For a chain, the message says which steps are wrong alone.
        text = f"Not known, but {escaped(result.message)}." if case.is_chain else "Not known."
        return f"{text}\n\n{escaped(result.claim.says)}" if result.claim else text
    text = f"{escaped(result.message[:1].upper() + result.message[1:])} (`{cause_ids(result)}`)."
    text += " This was worked out from outputs, not from the source."
    if claim := result.documented:
        text += f"\n\n{_KINDS[claim.kind]} (<{claim.doc}>). In short: {escaped(claim.says)}"
    elif claim := result.claim:
        text += f"\n\n{escaped(claim.says)}"
    return text


def _others(each: CaseResult, ours: Result, versions: dict[str, str]) -> str:
    groups: dict[str, list[str]] = {}
    for result in each.results:
        if result.was_compared and result is not ours:
            same = (result.verdict, result.cause) == (
                ours.verdict,
                ours.cause,
            ) and ours.cause != UNKNOWN
            heading = "Have the same fault" if same else "Differ in another way"
            heading = "Give the expected result" if result.verdict == "ok" else heading
            heading = _VALUELESS.get(result.comparison.valueless, heading)
            groups.setdefault(heading, []).append(versions[result.backend])
    lines = [f"- {heading}: {'; '.join(names)}" for heading, names in groups.items()]
    lines.sort(key=lambda line: "expected" not in line[:20])
    lines += [
        f"- Couldn't be compared: {versions[result.backend]}: {escaped(cause_text(result))}"
        for result in each.results
        if result.is_live and not result.was_compared
    ]
    return "\n".join(lines) or "None was run."
