"""The table of a long report: one row for the faults that have one cause and kind."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from rich.text import Text

from padcheck.core.faults import Fault, Sighting
from padcheck.core.run import Run
from padcheck.core.text import counted, printable
from padcheck.present.faults import heading_of, is_minor
from padcheck.present.terminal.comparison import brief_cells
from padcheck.present.terminal.writer import Writer, wrapped
from padcheck.present.text import cause_ids

_COLUMNS = ("expected", "got", "where")
_VALUES_WIDTH, _PLACE_WIDTH = 9, 7
_NARROWEST_LABEL = 30
_ENDINGS = ("crash", "timeout")
_INDENT, _GAP = 2, 1


class Row(NamedTuple):
    """Several frameworks often have the same fault."""

    faults: Sequence[Fault]

    @property
    def sightings(self) -> list[Sighting]:
        return [each for fault in self.faults for each in fault.sightings]

    @property
    def backends(self) -> list[str]:
        return sorted({name for fault in self.faults for name in fault.backends})

    @property
    def example(self) -> Sighting:
        """The clearest that fails the job, and does so as its heading says."""
        verdict = self.faults[0].verdict
        return min(self.sightings, key=lambda s: (not s.result.fails, s.result.verdict != verdict))

    @property
    def has_output(self) -> bool:
        """Whether it has something to put beside the expected output."""
        return self.faults[0].verdict in ("value", "shape") and not is_minor(self.faults[0])

    @property
    def has_sentence(self) -> bool:
        """A convention or a refusal takes one line, unless that would name no cause."""
        return not (is_minor(self.faults[0]) and self.faults[0].has_named_cause)

    @property
    def needs_sentence(self) -> bool:
        """Whether its label alone would say nothing of what is wrong."""
        return not self.faults[0].has_named_cause and self.faults[0].verdict not in _ENDINGS

    @property
    def heading(self) -> str:
        fault = self.faults[0]
        return f"{heading_of(fault)} ({fault.kind})" if self.has_output else heading_of(fault)

    @property
    def label(self) -> str:
        fault, result = self.faults[0], self.faults[0].example.result
        states = sorted({s.result.standing.state for s in self.sightings if s.result.standing})
        words = [f"{', '.join(states).upper()}:"] if states else []
        words.append(cause_ids(result))
        facts = [] if self.has_output or fault.kind == "convention" else [str(fault.kind)]
        facts += [] if fault.dtype == "float32" else [f"in {fault.dtype}"]
        facts += [f"in the {result.stage}"] if result.stage else []
        words += [f"({', '.join(facts)})"] if facts else []
        words.append(f"on {', '.join(self.backends)}")
        if not fault.has_named_cause and fault.verdict in _ENDINGS:
            words.append(f"in {fault.title}")
        return printable(" ".join(words))


def rows_of(faults: Iterable[Fault]) -> list[Row]:
    """In the faults' order of harm. Under each heading, the most widespread comes first."""
    alike: dict[object, list[Fault]] = {}
    for fault in faults:
        result = fault.example.result
        rule = cause_ids(result) if fault.has_named_cause else fault.title
        key = fault.fails, heading_of(fault), fault.kind, rule, fault.dtype, result.stage
        alike.setdefault(key, []).append(fault)
    sections: dict[object, list[Row]] = {}
    for row in map(Row, alike.values()):
        first = row.faults[0]
        sections.setdefault((first.fails, heading_of(first), first.kind), []).append(row)
    return [
        row
        for rows in sections.values()
        for row in sorted(rows, key=lambda row: (-len(row.backends), -len(row.sightings)))
    ]


def print_lead(run: Run, rows: Sequence[Row], out: Writer) -> None:
    nouns = ("finding", "findings") if run.swept else ("mismatch", "mismatches")
    found = counted(sum(len(row.sightings) for row in rows), *nouns)
    if run.outdated:
        found += " that the baseline doesn't know"
    faults = counted(sum(len(row.faults) for row in rows), "fault")
    out.paragraph(f"{found}, from {faults}. Each row is one cause, with one example.", style="bold")


def print_rows(rows: Sequence[Row], tell: Callable[[Row, Writer], None], out: Writer) -> None:
    """`tell` prints what stands under a row."""
    for heading, section in groupby(rows, lambda row: row.heading):
        alike = list(section)
        out.line()
        if alike[0].has_output:
            _print_with_examples(heading, alike, tell, out)
            continue
        out.line(heading, "bold")
        for row in alike:
            for line in wrapped(row.label, out.width, _INDENT, 2):
                out.text(_styled(line, row))
            tell(row, out)
    out.line()


def _print_with_examples(
    heading: str, rows: Sequence[Row], tell: Callable[[Row, Writer], None], out: Writer
) -> None:
    examples = [brief_cells(*row.example, _VALUES_WIDTH) for row in rows]
    names = [Text(name, "bold") for name in _COLUMNS]
    expected, got, where = (sorted(map(len, cells)) for cells in zip(names, *examples, strict=True))
    # A rare long place is wrapped, so that it doesn't squeeze every label.
    usual_place = max(where[len(where) * 3 // 4], min(where[-1], _PLACE_WIDTH))
    widths = [expected[-1], got[-1], usual_place]
    widths.insert(0, max(out.width - sum(widths) - _GAP * len(widths), _INDENT))
    _print_beside([Text(heading, "bold")], names, widths, out)
    for row, cells in zip(rows, examples, strict=True):
        label = wrapped(row.label, max(widths[0], _NARROWEST_LABEL), _INDENT, 2)
        _print_beside([_styled(line, row) for line in label], cells, widths, out)
        tell(row, out)


def _print_beside(
    label: Sequence[Text], cells: Sequence[Text], widths: Sequence[int], out: Writer
) -> None:
    """The cells stand beside the label or, if that is too wide, under it."""
    if any(line.cell_len > widths[0] for line in label):
        for line in label:
            out.text(line)
        label = []
    expected, got, where = cells
    place = [Text(line, where.style) for line in wrapped(where.plain, widths[-1])]
    for parts in zip_longest(label, [expected], [got], place, fillvalue=Text()):
        padded = [
            part + " " * (width - part.cell_len) for part, width in zip(parts, widths, strict=True)
        ]
        line = Text(" " * _GAP).join(padded)
        line.rstrip()
        out.text(line)


def _styled(line: str, row: Row) -> Text:
    text, fault = Text(line), row.faults[0]
    text.highlight_words(fault.example.result.causes, "yellow" if is_minor(fault) else "red")
    return text
