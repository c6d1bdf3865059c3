"""The table of a long report: one row for the faults that have one cause and kind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from padcheck.core.faults import Fault, Sighting
from padcheck.core.run import Run
from padcheck.core.text import counted, listed, printable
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
        dtypes = sorted({each.dtype for each in self.faults})
        facts += [] if dtypes == ["float32"] else [f"in {listed(dtypes)}"]
        facts += [f"in the {result.stage}"] if result.stage else []
        words += [f"({', '.join(facts)})"] if facts else []
        words.append(f"on {', '.join(self.backends)}")
        if not fault.has_named_cause and fault.verdict in _ENDINGS:
            words.append(f"in {fault.title}")
        return printable(" ".join(words))

    @property
    def wrong_rule(self) -> str:
        """Its first fault's title, less the names of that framework's ops."""
        return printable(self.faults[0].title.partition(": ")[2])

    def in_a_line(self, room: int) -> str:
        """The label, with what is wrong or a case to look at, if the line has room for either."""
        each = self.example.each
        tails = [] if each.group or each.nodes else [f", as in {printable(each.case.name)}"]
        if self.faults[0].kind == "convention":  # A refusal's id already says what is refused.
            tails.insert(0, f": {self.wrong_rule}")
        lines = (self.label + tail for tail in tails)
        return next((line for line in lines if cell_len(line) <= room), self.label)


def rows_of(faults: Sequence[Fault]) -> list[Row]:
    """In the faults' order of harm. Under each heading, the commonest cause comes first."""
    seen = Counter(_cause_of(f) for f in faults if f.kind != "convention" for _ in f.sightings)

    def commonest_first(row: Row) -> tuple[int, ...]:
        first = row.faults[0]
        in_all_rows = 0 if first.kind == "convention" else seen[_cause_of(first)]
        return -in_all_rows, -len(row.backends), -len(row.sightings)

    sections: dict[object, list[Row]] = {}
    for row in _joined(faults):
        first = row.faults[0]
        sections.setdefault((first.fails, heading_of(first), first.kind), []).append(row)
    return [row for rows in sections.values() for row in sorted(rows, key=commonest_first)]


def _cause_of(fault: Fault) -> str:
    return cause_ids(fault.example.result) if fault.has_named_cause else fault.title


def _joined(faults: Sequence[Fault]) -> list[Row]:
    """Types share a row only on the same backends, since a row claims each type for each one."""
    in_one_type: dict[tuple[object, str], list[Fault]] = {}
    for fault in faults:
        stage = fault.example.result.stage
        key = fault.fails, heading_of(fault), fault.kind, _cause_of(fault), stage
        in_one_type.setdefault((key, fault.dtype), []).append(fault)
    in_any_type: dict[object, list[Fault]] = {}
    for (alike, _), some in in_one_type.items():
        in_any_type.setdefault((alike, *Row(some).backends), []).extend(some)
    return list(map(Row, in_any_type.values()))


def print_lead(run: Run, rows: Sequence[Row], out: Writer) -> None:
    nouns = ("finding", "findings") if run.swept else ("mismatch", "mismatches")
    found = counted(sum(len(row.sightings) for row in rows), *nouns)
    if run.outdated:
        found += " that the baseline doesn't know"
    elif not run.swept:
        found += " with padcheck's reference"
    faults = counted(sum(len(row.faults) for row in rows), "fault")
    out.paragraph(f"{found}, from {faults}. A row is one cause.", style="bold")
    if any(row.faults[0].kind == "unspecified" for row in rows):
        out.paragraph("Unspecified means that padcheck knows of no documentation that settles it.")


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
            label = row.label if row.has_sentence else row.in_a_line(out.width - _INDENT)
            for line in wrapped(label, out.width, _INDENT, 2):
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
