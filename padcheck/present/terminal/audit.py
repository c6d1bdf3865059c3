"""The terminal report of an audit: the headline, each fault once, and what wasn't compared."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.console import Console

from padcheck.core.audited import Audited
from padcheck.core.faults import Fault, Sighting
from padcheck.core.results import CaseResult, Result
from padcheck.core.run import Run
from padcheck.core.text import counted, listed, printable
from padcheck.present import notes
from padcheck.present.audit_text import model_text, stop_text
from padcheck.present.faults import failing_first, is_minor, under_headings
from padcheck.present.summary import backend_notes, baseline_notes, version_text
from padcheck.present.terminal.audit_layers import MOST_NODES, LayerWriter
from padcheck.present.terminal.emitted import print_emitted
from padcheck.present.terminal.ending import print_headline, print_tracebacks
from padcheck.present.terminal.view import View
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import cause_ids, cause_text, stage_text

FEW_FAULTS = 3
"""Up to this many, conventions, refusals and layers that can't be spelled are shown in full too."""


def print_audit(run: Run, console: Console, view: View) -> None:
    assert run.audited
    out, about, verbose = Writer(console), run.audited, view.verbose
    layers = LayerWriter(out, about.sizes, None if verbose else MOST_NODES)
    out.paragraph(model_text(about), style="bold")
    print_headline(run, out)
    _stops(about, out)
    faults, unsupported = failing_first(run, verbose), _unsupported(run)
    in_full = verbose or len(faults) + len(unsupported) <= FEW_FAULTS
    for heading, group in under_headings(faults):
        out.line()
        out.line(heading, "bold")
        for fault in group:
            _fault(fault, layers, in_full or not is_minor(fault), verbose)
    _not_compared(run, unsupported, layers, in_full, verbose)
    out.line()
    print_tracebacks(run.cases, out)
    _notes(run, about, out, verbose)
    is_cut = not verbose and (faults or unsupported or len(run.unread) > MOST_NODES)
    view.print_next(out, ["every layer, each with its own port"] if is_cut else [])


def _stops(about: Audited, out: Writer) -> None:
    if failing := [stop for stop in about.stops if stop.fails]:
        out.line()
        out.line("Can't run", "bold")
        for stop in failing:
            out.paragraph(stop_text(stop), 2, 2, "red")


def _nodes_of(sightings: Iterable[Sighting]) -> list[str]:
    return list(dict.fromkeys(node for each in sightings for node in each.each.nodes))


def _fault(fault: Fault, layers: LayerWriter, in_full: bool, verbose: bool) -> None:
    out, nodes, result = layers.out, _nodes_of(fault.sightings), fault.example.result
    stage = f", in the {result.stage}" if result.stage else ""
    facts = f"{cause_ids(result)} ({fault.kind}{stage}) on {listed(fault.backends)}"
    if not in_full:
        out.paragraph(printable(f"{fault.title}: {facts}, in {listed(nodes, 1)}"), 2, 2, "yellow")
        return
    out.paragraph(printable(fault.title), 2, 2, "red")
    out.paragraph(printable(f"{facts}, in {counted(len(nodes), 'layer')}:"), 4, 2)
    layers.nodes(nodes, 6)
    for each, shown in fault.sightings if verbose else [fault.example]:
        layers.mismatch(each, shown)
        out.paragraph(printable(f"Why: {shown.message}. {stage_text(shown)}"), 4, 2, "cyan")
        print_emitted(shown, out, 4)
        layers.hazard(each, shown)


def _unsupported(run: Run) -> list[list[Sighting]]:
    """Those with one reason on one backend are together."""
    groups: dict[tuple[str, str], list[Sighting]] = {}
    for each in run.cases:
        for result in each.results:
            if result.verdict == "unsupported":
                key = result.backend, cause_text(result)
                groups.setdefault(key, []).append(Sighting(each, result))
    return list(groups.values())


def _not_compared(
    run: Run,
    unsupported: Sequence[list[Sighting]],
    layers: LayerWriter,
    in_full: bool,
    verbose: bool,
) -> None:
    out, named = layers.out, {backend.name for backend in run.backends if backend.named}
    if unsupported or run.unread:
        out.line()
        out.line("Not compared", "bold")
    for group in unsupported:
        nodes, result = _nodes_of(group), group[0].result
        lead = f"{counted(len(nodes), 'layer')} on {result.label}: {cause_text(result)}"
        out.paragraph(lead, 2, 2, "yellow")
        if in_full or result.backend in named:
            layers.nodes(nodes, 6)
            for each, shown in _one_for_each_layer(group) if verbose else group[:1]:
                layers.hazard(each, shown)
    by_reason: dict[str, list[str]] = {}
    for node, reason in run.unread:
        by_reason.setdefault(reason, []).append(node)
    for reason, nodes in by_reason.items():
        out.paragraph(printable(f"{counted(len(nodes), 'layer')}: {reason}"), 2, 2, "yellow")
        layers.nodes(nodes, 6)


def _one_for_each_layer(group: Sequence[Sighting]) -> Iterable[tuple[CaseResult, Result]]:
    """A case at another size needn't repeat what a backend can't spell at any."""
    return reversed({each.each.nodes: each for each in reversed(group)}.values())


def _notes(run: Run, about: Audited, out: Writer, verbose: bool) -> None:
    accounts = run.accounts()
    started = [f"{b.name} ({version_text(b)})" for b in run.backends if b.version and not b.failure]
    sentences = [f"Ran on {listed(started)}."] if started else []
    sentences += [*about.notes, *backend_notes(run.backends, run.left_out), *baseline_notes(run)]
    cases = [each.case for each in run.cases if verbose or each.mismatches]
    more = [*notes.valueless_notes(accounts), *notes.remark_notes(accounts)]
    sentences += [note.text for note in (*more, *notes.warning_notes(cases, MOST_NODES))]
    for sentence in sentences:
        out.paragraph(printable(sentence), hang=2)
