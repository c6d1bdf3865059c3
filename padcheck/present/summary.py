"""What every format says about a run as a whole, and about one result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from padcheck.core.results import EXPECT, CaseResult, Output, Result
from padcheck.core.run import BackendInfo, Run
from padcheck.core.text import counted, printable, shape_text
from padcheck.core.verdict import IN_PART, MISMATCHES
from padcheck.present.notes import VALUELESS
from padcheck.present.text import (
    cause_text,
    cell_text,
    digits_to_tell_apart,
    earlier_calls,
    emitted_lines,
    number,
    numbers,
    sizes_text,
)

LISTED_VALUES = 16


def version_text(backend: BackendInfo) -> str:
    settings = [
        f"{name} {'on' if value else 'off'}" if isinstance(value, bool) else f"{name} {value}"
        for name, value in backend.settings.items()
    ]
    return printable(", ".join(filter(None, [backend.version, *settings])))


def backend_table(run: Run) -> tuple[list[str], list[list[str]]]:
    """Headings, and one row for each backend. All but the first two columns are numbers."""
    backends = {backend.name: backend for backend in run.backends}
    rows = []
    for (name, recorded), counts in run.tally().items():
        if recorded or name == EXPECT:
            version = "recorded" if recorded else "stated in cases"
        else:
            version = "can't start" if backends[name].failure else version_text(backends[name])
        wrong = sum(counts[verdict] for verdict in MISMATCHES)
        figures = [counts["ok"], wrong, counts["unsupported"]]
        if run.swept:
            account = run.swept.accounts[name]
            figures = [account.compared, run.swept.failed[name], wrong, account.unsupported]
        rows.append([printable(name), version, *[f"{figure:,}" for figure in figures]])
    counts_named = ["checked", "failed", "findings"] if run.swept else ["ok", "mismatch"]
    return ["backend", "version", *counts_named, "unsupported"], rows


def backend_notes(backends: Sequence[BackendInfo], left_out: Mapping[str, str]) -> Iterator[str]:
    for backend in backends:
        if backend.failure and not backend.named:
            yield printable(f"Left out {backend.name}, which can't start: {backend.failure}")
    remedies = {"not installed": "see padcheck backends", "slow to start": "name them, or -b all"}
    for reason in dict.fromkeys(left_out.values()):
        names = ", ".join(name for name, why in left_out.items() if why == reason)
        remedy = f" ({remedies[reason]})" if reason in remedies else ""
        yield f"Left out, {reason}{remedy}: {names}."


def stated_notes(run: Run) -> Iterator[str]:
    """Of the output that cases give under `expect` and `observed`."""
    stated = [result for each in run.cases for result in each.results if not result.is_live]
    for key, is_recorded in (("expect", False), ("observed", True)):
        if results := [result for result in stated if result.recorded == is_recorded]:
            wrong = sum(result.is_mismatch for result in results)
            outputs = counted(len(results), "recorded output" if is_recorded else "output")
            if wrong:
                verb = "differs" if wrong == 1 else "differ"
                yield f"{wrong:,} of {outputs} under {key} {verb} from the reference."
            else:
                yield f"The reference agrees with the {outputs} under {key}."


def baseline_notes(run: Run) -> Iterator[str]:
    if run.outdated:
        yield from (printable(f"Fixed: {title}.") for title in run.outdated.fixed)
        yield from (printable(f"Stale: {title}.") for title in run.outdated.stale)


def full_digits(result: Result) -> int:
    """Those that float32 is good for, or more where the first difference lies past them."""
    return max(digits_to_tell_apart(*result.difference.first), 7) if result.difference else 7


def output_text(output: Output | None, digits: int, otherwise: str, listing: str = " {}") -> str:
    """`listing` has a slot for the values, which follow the shape if they are few."""
    if output is None:
        return otherwise
    values = output.flat()
    listed = (
        listing.format(numbers(values, digits)) if values and len(values) <= LISTED_VALUES else ""
    )
    return f"shape {shape_text(output.shape)}{listed}"


def difference_text(each: CaseResult, result: Result) -> str:
    if not (result.difference and each.reference):
        return ""
    right, got = (number(value, full_digits(result)) for value in result.difference.first)
    cell = cell_text(each.case, each.reference.shape, result.difference.cell)
    return f"{got} for {right} at {cell} ({counted(result.difference.cells, 'wrong cell')})"


def particulars(each: CaseResult, result: Result) -> list[tuple[str, str]]:
    """A result's labelled facts, as plain text."""
    group, claim, valueless = each.group, result.claim, result.comparison.valueless
    shows_outputs = result.is_mismatch and not result.comparison.only_alone
    compared = shows_outputs and (each.reference or result.output)
    unseen = "compared in part" if valueless in IN_PART else "no value compared"
    digits, said = full_digits(result), result.said or result.verdict
    facts = {
        "cause" if result.is_mismatch else "reason": cause_text(result),
        unseen: VALUELESS[valueless] if valueless else "",
        "baseline": ": ".join(filter(None, result.standing or ())),
        "when": group.condition if group else "",
        "after": " Then ".join(earlier_calls(group)),
        "emitted": "; ".join(emitted_lines(result)),
        "nodes": ", ".join(each.nodes),
        "expected": output_text(each.reference, digits, "no output") if compared else "",
        "got": output_text(result.output, digits, said) if compared else "",
        "first difference": difference_text(each, result),
        "docs": f"{claim.says} {claim.doc}" if claim and claim.doc else "",
        "kind": claim.says if claim and not claim.doc else "",
        "sizes": sizes_text(result.hazard.sizes) if result.hazard.sizes else "",
        "port": result.hazard.port.note if result.hazard.port else "",
    }
    return [(label, printable(text)) for label, text in facts.items() if text]
