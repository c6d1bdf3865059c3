"""Markdown, for a CI job's summary page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from padcheck.core.faults import Fault
from padcheck.core.results import CaseResult, Result
from padcheck.core.run import Run
from padcheck.core.text import counted
from padcheck.present.audit_text import model_text, stop_text
from padcheck.present.faults import failing_faults, fault_facts, under_headings
from padcheck.present.headline import caveats, headline
from padcheck.present.markdown_text import code_block, escaped
from padcheck.present.notes import Note, account_notes, call_notes, outline, warning_notes
from padcheck.present.summary import backend_notes, backend_table, baseline_notes, particulars

MOST_BYTES = 1_000_000
"""GitHub drops a job summary of more than 1 MiB."""
MOST_ROWS = 300
"""In each table of cases."""
LONGEST_CELL, LONGEST_LINE = 400, 2000
MOST_NAMES = 20
_COLUMNS = (
    "nodes",
    "when",
    "expected",
    "got",
    "first difference",
    "cause",
    "baseline",
    "sizes",
    "port",
)

Pair = tuple[CaseResult, Result]


class Section(NamedTuple):
    """Entries may be left out from the end. The opening and closing are short, and always stay."""

    opening: str
    entries: Sequence[str]
    noun: str
    """What an entry is called, to say how many were left out."""
    most: int | None = None
    closing: str = ""

    def text(self, room: int) -> str:
        kept, size = [], len(f"{self.opening}{self.closing}{self._omission(0)}".encode())
        for entry in self.entries[: self.most]:
            if (size := size + len(entry.encode()) + 1) > room:
                break
            kept.append(entry)
        return self.opening + "\n".join(kept) + self._omission(len(kept)) + self.closing

    def _omission(self, kept: int) -> str:
        if kept == len(self.entries):
            return ""
        more = counted(len(self.entries) - kept, f"more {self.noun}")
        return f"\n\nLeft out for size: {more}. The JSON and HTML reports are whole."


def markdown_text(run: Run) -> str:
    top = [f"## padcheck: {_line(headline(run))}", " ".join(map(_line, caveats(run)))]
    top += [_line(model_text(run.audited))] if run.audited else []
    top_text = "\n\n".join(filter(None, top))
    sections = [section for section in _sections(run) if section.entries]
    texts = _fitted(sections, MOST_BYTES - len(top_text.encode()))
    return "\n\n".join([top_text, *(text.rstrip() for text in texts)]) + "\n"


def _fitted(sections: Sequence[Section], room: int) -> list[str]:
    """Each section has an equal share, and what a small one doesn't need goes to the larger."""
    texts = [section.text(room) for section in sections]
    by_size = sorted(range(len(texts)), key=lambda index: len(texts[index].encode()))
    for done, index in enumerate(by_size):
        texts[index] = sections[index].text(room // (len(sections) - done))
        room -= len(texts[index].encode())
    return texts


def _sections(run: Run) -> Iterator[Section]:
    cases = [each.case for each in run.cases]
    pairs = [(each, result) for each in run.cases for result in each.results]
    yield Section("", [f"**{_line(problem)}**\n" for problem in run.problems], "problem")
    yield _list("", warning_notes(cases, MOST_NAMES), "warning")
    yield _list("### Can't run\n\n", map(Note, map(stop_text, run.stops)), "node")
    yield _faults(run)
    title = "### Findings\n\n" if run.swept else "### Mismatches\n\n"
    yield _results(title, [pair for pair in pairs if pair[1].is_news])
    recorded = [pair for pair in pairs if pair[1].recorded and pair[1].is_mismatch]
    yield _results("### Recorded output that differs\n\n", recorded)
    unspelled = [pair for pair in pairs if pair[0].nodes and pair[1].verdict == "unsupported"]
    yield _results("### Layers that a backend left unsupported\n\n", unspelled)
    yield _table("### Layers that weren't read\n\n", ["node", "reason"], run.unread)
    yield Section("", list(_ports(pairs)), "port", MOST_ROWS)
    headings, rows = backend_table(run)
    yield _table("### Backends\n\n", headings, rows, len(headings) - 2)._replace(most=None)
    yield _list("", account_notes(run.accounts()), "line")
    sentences = [*backend_notes(run.backends, run.left_out), *baseline_notes(run)]
    sentences += run.swept.notes if run.swept else []
    sentences += run.audited.notes if run.audited else []
    yield _list("### Notes\n\n", map(Note, sentences), "note")._replace(most=MOST_ROWS)
    yield _list("### Pasted calls\n\n", call_notes(run), "call")
    known = [pair for pair in pairs if pair[1].is_known]
    folded = _results(f"<details><summary>{len(known):,} known</summary>\n\n", known)
    yield folded._replace(closing="\n\n</details>")


def _line(text: str, longest: int = LONGEST_LINE) -> str:
    return escaped(text if len(text) <= longest else f"{text[:longest]}…")


def _list(title: str, notes: Iterable[Note], noun: str) -> Section:
    return Section(
        title, [f"{'  ' * depth}- {_line(text)}" for depth, text in outline(notes)], noun
    )


def _table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: int = 0
) -> Section:
    """The last `numeric` columns are aligned to the right."""

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rules = ["---"] * (len(headings) - numeric) + ["--:"] * numeric
    lines = [line(_line(cell, LONGEST_CELL) for cell in row) for row in rows]
    return Section(f"{title}{line(headings)}\n{line(rules)}\n", lines, "row", MOST_ROWS)


def _faults(run: Run) -> Section:
    def note(fault: Fault) -> Note:
        return Note(fault.title, [Note(fault_facts(fault, run.swept is not None))])

    groups = under_headings(failing_faults(run))
    notes = [Note(heading, list(map(note, faults))) for heading, faults in groups]
    return _list("### Faults\n\n", notes, "line")._replace(most=MOST_ROWS)


def _results(title: str, pairs: Sequence[Pair]) -> Section:
    facts = [dict(particulars(each, result)) for each, result in pairs]
    for fact in facts:
        fact.setdefault("cause", fact.get("reason", ""))
    columns = [column for column in _COLUMNS if any(column in fact for fact in facts)]
    rows = (
        [each.case.name, result.label, result.verdict, *[fact.get(c, "") for c in columns]]
        for (each, result), fact in zip(pairs, facts, strict=True)
    )
    return _table(title, ["case", "backend", "verdict", *columns], rows)


def _ports(pairs: Sequence[Pair]) -> Iterator[str]:
    for each, result in pairs:
        if result.hazard.port and (code := result.hazard.port.code):
            title = _line(f"Port of {each.case.name} to {result.backend}:")
            yield f"{title}\n\n{code_block(code, '')}\n"
