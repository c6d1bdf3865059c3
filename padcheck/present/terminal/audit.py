"""The terminal report of an audit: each fault once, what wasn't compared, and the headline."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum

from rich.console import Console

from padcheck.core.audited import Audited
from padcheck.core.faults import Sighting
from padcheck.core.run import Run
from padcheck.core.text import counted, listed, printable
from padcheck.present import notes
from padcheck.present.audit_text import model_text, stop_text
from padcheck.present.faults import failing_first
from padcheck.present.summary import backend_notes, baseline_notes, version_text
from padcheck.present.terminal.audit_layers import MOST_NODES, LayerWriter
from padcheck.present.terminal.ending import print_headline, print_tracebacks
from padcheck.present.terminal.fault_table import Row, print_rows, rows_of
from padcheck.present.terminal.view import MOST_LINES, View
from padcheck.present.terminal.writer import LineCounter, Writer
from padcheck.present.text import cause_text

_PORTS = "each layer with its port"


class _Detail(IntEnum):
    """Each has what those before it have."""

    SENTENCES = 1
    """Conventions, refusals and unsupported layers get no more than their nodes."""
    MINOR_SENTENCES = 2
    PORTS = 3
    EVERY_LAYER = 4


def print_audit(run: Run, console: Console, view: View) -> None:
    """Unless the view is verbose, it has as much detail as fits."""

    def fits(detail: _Detail) -> bool:
        counter = LineCounter(console)
        _Report(run, view, detail, counter).print()
        return counter.lines <= MOST_LINES

    fitting = filter(fits, (_Detail.PORTS, _Detail.MINOR_SENTENCES))
    detail = _Detail.EVERY_LAYER if view.verbose else next(fitting, _Detail.SENTENCES)
    _Report(run, view, detail, Writer(console)).print()


class _Report:
    def __init__(self, run: Run, view: View, detail: _Detail, out: Writer) -> None:
        assert run.audited
        self.run, self.view, self.detail, self.out = run, view, detail, out
        self.about: Audited = run.audited
        self.layers = LayerWriter(out, self.about.sizes, None if view.verbose else MOST_NODES)
        self.left_out: set[str] = set()

    def print(self) -> None:
        run, out = self.run, self.out
        out.paragraph(model_text(self.about), style="bold")
        self._stops()
        rows = rows_of(failing_first(run, self.view.verbose))
        print_rows(rows, self._fault, out)
        print_tracebacks(run.cases, out)
        self._not_compared()
        self._notes()
        print_headline(run, out)
        left_out = [*sorted(self.left_out), *self.view.known_left_out(run)]
        self.view.print_next(out, left_out, rows[0].example if rows else None)

    def _stops(self) -> None:
        if failing := [stop for stop in self.about.stops if stop.fails]:
            self.out.line()
            self.out.line("Can't run", "bold")
            for stop in failing:
                self.out.paragraph(stop_text(stop), 2, 2, "red")

    def _fault(self, row: Row, out: Writer) -> None:
        nodes = _nodes_of(row.sightings)
        self._nodes(f"In {counted(len(nodes), 'layer')}:", nodes)
        if self.detail < _Detail.MINOR_SENTENCES and not row.has_sentence:
            self.left_out.add(_PORTS)
            return
        for shown in self._shown(row.sightings, row.example):
            # Otherwise the row itself has its numbers.
            has_numbers = not row.has_output or (self.view.verbose and len(row.sightings) > 1)
            self.layers.mismatch(*shown, has_numbers)
            self._sizes_and_port(shown)

    def _shown(self, sightings: Sequence[Sighting], example: Sighting) -> Sequence[Sighting]:
        if self.detail is _Detail.EVERY_LAYER:
            return sightings
        if len(sightings) > 1:
            self.left_out.add(_PORTS)
        return [example]

    def _sizes_and_port(self, shown: Sighting) -> None:
        self.layers.sizes_of(shown.result)
        if self.detail >= _Detail.PORTS:
            self.layers.port(*shown)
        elif shown.result.hazard.port:
            self.left_out.add(_PORTS)

    def _nodes(self, lead: str, nodes: Sequence[str]) -> None:
        self.layers.nodes(lead, nodes)
        if len(nodes) > MOST_NODES and not self.view.verbose:
            self.left_out.add("the names of all layers")

    def _not_compared(self) -> None:
        out, unsupported = self.out, _unsupported(self.run)
        if not unsupported and not self.run.unread:
            return
        out.line("Not compared", "bold")
        for group in unsupported:
            nodes, result = _nodes_of(group), group[0].result
            lead = f"{counted(len(nodes), 'layer')} on {result.label}: {cause_text(result)}"
            out.paragraph(lead, 2, 2, "yellow")
            if self.detail < _Detail.MINOR_SENTENCES:
                self.left_out.add(_PORTS)
                continue
            self._nodes("", nodes)
            for shown in self._shown(_one_for_each_layer(group), group[0]):
                self._sizes_and_port(shown)
        by_reason: dict[str, list[str]] = {}
        for node, reason in self.run.unread:
            by_reason.setdefault(reason, []).append(node)
        for reason, nodes in by_reason.items():
            out.paragraph(printable(f"{counted(len(nodes), 'layer')}: {reason}"), 2, 2, "yellow")
            self._nodes("", nodes)
        out.line()

    def _notes(self) -> None:
        run, accounts = self.run, self.run.accounts()
        ran = [each for each in run.backends if each.version and not each.failure]
        started = [f"{each.name} ({version_text(each)})" for each in ran]
        sentences = [f"Ran on {listed(started)}."] if started else []
        sentences += [*self.about.notes, *backend_notes(run.backends, run.left_out)]
        more = [*notes.valueless_notes(accounts)]
        more += notes.warning_notes([each.case for each in run.cases], MOST_NODES)
        remarks = list(notes.remark_notes(accounts))
        if self.view.verbose:
            more += remarks
        elif remarks:
            self.left_out.add(f"{counted(len(remarks), 'remark')} on unusual settings")
        for sentence in (*sentences, *[note.text for note in more], *baseline_notes(run)):
            self.out.paragraph(printable(sentence), hang=2)


def _nodes_of(sightings: Iterable[Sighting]) -> list[str]:
    return list(dict.fromkeys(node for each in sightings for node in each.each.nodes))


def _unsupported(run: Run) -> list[list[Sighting]]:
    """Those with one reason on one backend are together."""
    groups: dict[tuple[str, str], list[Sighting]] = {}
    for each in run.cases:
        for result in each.results:
            if result.verdict == "unsupported":
                key = result.backend, cause_text(result)
                groups.setdefault(key, []).append(Sighting(each, result))
    return list(groups.values())


def _one_for_each_layer(group: Sequence[Sighting]) -> list[Sighting]:
    """A case at another size needn't repeat what a backend can't express at any."""
    return list({each.each.nodes: each for each in reversed(group)}.values())[::-1]
