"""The terminal report of an audit: each hazard by node name, with its cause and its port."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.console import Console

from padcheck.core.results import CaseResult, Result
from padcheck.core.run import Run
from padcheck.core.text import counted, printable, shape_text
from padcheck.drivers.audit.audit import Audit
from padcheck.present.terminal.run import print_summary
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import (
    cause_text,
    cell_text,
    digits_to_tell_apart,
    number,
    sizes_text,
    spans_text,
)

SHOWN_INPUTS = 4
"""A model that was exported without weights has an input for each of them."""


def print_audit(audit: Audit, run: Run, console: Console) -> None:
    out = Writer(console)
    _heading(audit, out)
    told: set[tuple[object, ...]] = set()
    for each in run.cases:
        # A case at another size needn't repeat what a backend can't spell at any.
        keyed = {(each.nodes, r.backend, r.message): r for r in each.results if r.verdict != "ok"}
        hazards = [result for key, result in keyed.items() if result.is_mismatch or key not in told]
        told |= keyed.keys()
        if hazards:
            out.line()
            _nodes(each.nodes, out, 0, "bold")
            out.paragraph(_layer_text(each), 2, style="dim")
            for result in hazards:
                _hazard(audit, each, result, out)
    _unread(run.unread, out)
    out.line()
    out.paragraph(_coverage(run))
    out.line()
    print_summary(run, console)


def _heading(audit: Audit, out: Writer) -> None:
    shapes = [f"{name} {shape_text(shape)}" for name, shape in audit.shapes.items()]
    inputs = ", ".join(shapes[:SHOWN_INPUTS])
    if more := shapes[SHOWN_INPUTS:]:
        inputs += f" and {counted(len(more), 'more input')}"
    out.paragraph(printable(f"{audit.path.name}, with {inputs or 'no inputs'}."), style="bold")
    if audit.plan.is_reduced:
        out.paragraph("Layers run at their own spatial size, on fewer channels or images.")
    if audit.sizes and audit.images:
        names, axes = ", ".join(audit.images.names), audit.images.axes
        which = f"{'axis' if len(axes) == 1 else 'axes'} {', '.join(map(str, axes))} of {names}"
        out.paragraph(printable(f"Sizes {audit.sizes[0]}..{audit.sizes[-1]} are set on {which}."))


def _nodes(nodes: Sequence[str], out: Writer, indent: int, style: str = "") -> None:
    """A name is never broken, so that it can be searched for."""
    line = ""
    for name in map(printable, nodes):
        if line and indent + len(line) + len(name) + 3 > out.width:
            out.line(f"{' ' * indent}{line},", style)
            line = ""
        line = f"{line}, {name}" if line else name
    out.line(" " * indent + line, style)


def _layer_text(each: CaseResult) -> str:
    return (f"At input size {each.input_size}: " if each.input_size else "") + each.case.describe()


def _hazard(audit: Audit, each: CaseResult, result: Result, out: Writer) -> None:
    label = result.label
    if result.is_mismatch:
        status = f" ({result.standing.state})" if result.standing else ""
        line = f"{label}: {result.verdict}{status}{_comparison(each, result)}"
        out.paragraph(line, 2, 2, "red" if result.fails else "")
        out.paragraph(cause_text(result), 4, style="cyan")
        if result.standing:
            out.paragraph(printable(result.standing.change), 4)
    else:
        state = "can't spell it" if _cannot_spell(result) else "not compared"
        out.paragraph(f"{label}: {state}: {cause_text(result)}", 2, 2, "yellow")
    port, sizes = result.hazard
    if sizes and audit.sizes:
        unread = [size for size in audit.sizes if not any(size in part for part in sizes)]
        rest = f"; can't be read at {spans_text(unread)}" if unread else ""
        out.paragraph(f"Sizes: {sizes_text(sizes)}{rest}.", 4, 2)
    if port:
        code, note = port
        out.paragraph(f"{'Port' if code else 'No port'}: {printable(note)}", 4, 2)
        for line in (code or "").splitlines():
            out.line(f"      {line}", "green")


def _cannot_spell(result: Result) -> bool:
    return result.obstacle in ("inexpressible", "forbidden")


def _comparison(each: CaseResult, result: Result) -> str:
    if each.reference is None:
        return ""
    if difference := result.difference:
        digits = digits_to_tell_apart(*difference.first)
        expected, got = (number(value, digits) for value in difference.first)
        cell = cell_text(each.case, each.reference.shape, difference.cell)
        return f", {got} for {expected} at {cell} ({counted(difference.cells, 'wrong cell')})"
    if result.output:
        return f", {shape_text(result.output.shape)} for {shape_text(each.reference.shape)}"
    return ""


def _unread(unread: Sequence[tuple[str, str]], out: Writer) -> None:
    by_reason: dict[str, list[str]] = {}
    for node, reason in unread:
        by_reason.setdefault(reason, []).append(node)
    for reason, nodes in by_reason.items():
        out.line()
        out.paragraph(f"Not checked: {printable(reason)}", hang=4, style="yellow")
        _nodes(nodes, out, 2)


def _coverage(run: Run) -> str:
    def layers(cases: Iterable[CaseResult]) -> int:
        return len({node for each in cases for node in each.nodes})

    unspelled = (each for each in run.cases if any(map(_cannot_spell, each.results)))
    passed_over = (
        each
        for each in run.cases
        if any(r.verdict == "unsupported" and not _cannot_spell(r) for r in each.results)
    )
    counts = {
        "with a mismatch": layers(each for each in run.cases if each.mismatches),
        "that a backend can't spell": layers(unspelled),
        "not compared on a backend": layers(passed_over),
    }
    found = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    unread = f" {counted(len(run.unread), 'layer')} couldn't be read." if run.unread else ""
    return f"Read {counted(layers(run.cases), 'layer')}{': ' if found else ''}{found}.{unread}"
