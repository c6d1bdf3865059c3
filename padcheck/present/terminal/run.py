"""The terminal report of a run: its faults, then its backends, and what wasn't compared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product

from rich.console import Console

from padcheck.core.faults import Fault
from padcheck.core.run import Run
from padcheck.core.text import counted, printable
from padcheck.present.faults import failing_first, fault_facts, under_headings
from padcheck.present.terminal.emitted import print_emitted
from padcheck.present.terminal.ending import print_ending, print_short_ending
from padcheck.present.terminal.fault_table import Row, print_lead, print_rows, rows_of
from padcheck.present.terminal.mismatches import print_mismatches, with_mismatches
from padcheck.present.terminal.view import MOST_LINES, View
from padcheck.present.terminal.writer import LineCounter, Writer
from padcheck.present.text import stage_text

FEW_CASES = 10
"""Up to this many, a run shows every mismatch."""
FEWEST_SENTENCES = 3

_Teller = Callable[[Row, Writer], None]
_Tellers = dict[int, _Teller]
"""What prints the words under a row, by the row's id."""


def print_run(run: Run, console: Console, view: View | None = None) -> None:
    view, faults = view or View(), failing_first(run)
    if view.verbose or len(run.cases) <= FEW_CASES:
        _print_in_full(run, faults, view, Writer(console))
    else:
        _GroupedReport(run, rows_of(faults), view, console).print()


def _print_in_full(run: Run, faults: Sequence[Fault], view: View, out: Writer) -> None:
    """What a baseline knows is left to -v, and so is recorded output if there is a baseline."""
    for heading, group in under_headings(faults):
        out.line(heading, "bold")
        for fault in group:
            out.paragraph(printable(fault.title), 2, 2, "red")
            out.paragraph(fault_facts(fault, is_swept=False), 4, 2)
            print_emitted(fault.example.result, out, 4)
        out.line()
    has_all = view.verbose or not run.outdated
    live = with_mismatches(run.cases, lambda r: r.is_live and (has_all or r.is_news))
    stated = with_mismatches(run.cases, lambda r: not r.is_live and (has_all or r.is_news))
    print_mismatches(live, "backend", out)
    print_mismatches(stated, "stated output", out)
    print_ending(run, out, view.verbose)
    left_out = view.known_left_out(run) + ([] if has_all else _recorded_left_out(run))
    view.print_next(out, left_out, faults[0].example if faults else None)


def _recorded_left_out(run: Run) -> list[str]:
    differs = any(result.recorded for each in run.cases for result in each.mismatches)
    return ["the recorded output that differs"] if differs else []


class _GroupedReport:
    """Every cause gets a row. The rest is fitted into the lines that are left."""

    def __init__(self, run: Run, rows: Sequence[Row], view: View, console: Console) -> None:
        self.run, self.rows, self.console = run, rows, console
        # The report is laid out more than once, and the step may have to read files.
        step = view.step_for(rows[0].example) if rows else None
        self.view = view._replace(step_for=lambda _: step)
        self.wrong_expects = with_mismatches(run.cases, lambda r: r.is_news and not r.is_live)

    def print(self) -> None:
        wanting = [row for row in self.rows if row.has_sentence]
        tellers: _Tellers = dict.fromkeys(map(id, wanting), _print_sentence)
        is_short = self._height(tellers, is_short=False) > MOST_LINES
        if is_short:
            tellers = self._that_fit(wanting)
        self._write(tellers, is_short, Writer(self.console))

    def _that_fit(self, rows: Sequence[Row]) -> _Tellers:
        """From the top, rows get their rule in a line. If all have that, sentences replace it."""
        needing = [*rows[:FEWEST_SENTENCES], *(row for row in rows if row.needs_sentence)]
        tellers: _Tellers = dict.fromkeys(map(id, needing), _print_sentence)
        others = [row for row in rows if id(row) not in tellers]
        height = self._height(tellers, is_short=True)
        for better, row in product((_print_rule, _print_sentence), others):
            height += self._lines(better, row) - self._lines(tellers.get(id(row)), row)
            if height > MOST_LINES:
                break
            tellers[id(row)] = better
        return tellers

    def _lines(self, tell: _Teller | None, row: Row) -> int:
        counter = LineCounter(self.console)
        if tell:
            tell(row, counter)
        return counter.lines

    def _height(self, tellers: _Tellers, is_short: bool) -> int:
        counter = LineCounter(self.console)
        self._write(tellers, is_short, counter)
        return counter.lines

    def _write(self, tellers: _Tellers, is_short: bool, out: Writer) -> None:
        run, rows = self.run, self.rows

        def tell(row: Row, out: Writer) -> None:
            if id(row) in tellers:
                tellers[id(row)](row, out)

        if rows:
            print_lead(run, rows, out)
            print_rows(rows, tell, out)
        print_mismatches(self.wrong_expects[:FEW_CASES], "stated output", out)
        if more := self.wrong_expects[FEW_CASES:]:
            out.paragraph(f"The output under expect is wrong in {counted(len(more), 'more case')}.")
        left_out = ["every mismatch"]
        if untold := sum(row.has_sentence for row in rows) - len(tellers):
            left_out.insert(0, f"the {counted(untold, 'sentence')} that didn't fit")
        elif not rows and not more:
            left_out = self.view.known_left_out(run) + _recorded_left_out(run)
        if is_short:
            left_out += print_short_ending(run, out)
        else:
            print_ending(run, out)
        self.view.print_next(out, left_out, rows[0].example if rows else None)


def _print_rule(row: Row, out: Writer) -> None:
    out.paragraph(f"{row.wrong_rule}.", 6, style="cyan")


def _print_sentence(row: Row, out: Writer) -> None:
    each, result = row.example
    where = f"{each.case.name} on {result.backend}" if len(row.backends) > 1 else each.case.name
    change = result.standing.change if result.standing else ""
    parts = [f"{where}: {result.message}", stage_text(result), change and f"Changed: {change}"]
    sentences = [f"{part.removesuffix('.')}." for part in parts if part]
    out.paragraph(printable(" ".join(sentences)), 6, style="cyan")
