"""Markdown, for a CI job's summary page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from padcheck.core.results import CaseResult, Result
from padcheck.core.run import Run
from padcheck.present.markdown_text import code_block, escaped
from padcheck.present.summary import (
    backend_notes,
    backend_table,
    baseline_notes,
    headline,
    particulars,
)

MOST_ROWS = 300
"""In each table. GitHub drops a job summary of more than 1 MiB."""
LONGEST_CELL = 400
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


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: int = 0) -> str:
    """The last `numeric` columns are aligned to the right."""
    rules = ["---"] * (len(headings) - numeric) + ["--:"] * numeric
    cut = [[c if len(c) <= LONGEST_CELL else c[:LONGEST_CELL] + "…" for c in row] for row in rows]
    lines = [headings, rules, *[list(map(escaped, row)) for row in cut[:MOST_ROWS]]]
    more = f"\n\nAnd {len(cut) - MOST_ROWS:,} more." if len(cut) > MOST_ROWS else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + more


def markdown_text(run: Run) -> str:
    pairs = [(each, result) for each in run.cases for result in each.results]
    failing = [pair for pair in pairs if pair[1].fails]
    known = [pair for pair in pairs if pair[1].is_known]
    unspelled = [pair for pair in pairs if pair[0].nodes and pair[1].verdict == "unsupported"]
    parts = [f"## padcheck: {escaped(headline(run))}"]
    parts += [f"**{escaped(problem)}**" for problem in run.problems]
    parts += [_results(failing)] if failing else []
    parts += ["### Layers that a backend can't spell", _results(unspelled)] if unspelled else []
    parts += (
        ["### Layers that weren't read", table(["node", "reason"], run.unread)]
        if run.unread
        else []
    )
    for each, result in [
        pair for pair in pairs if pair[1].hazard.port and pair[1].hazard.port.code
    ][:MOST_ROWS]:
        assert result.hazard.port is not None
        parts += [
            f"Port of {escaped(each.case.name)} to {escaped(result.backend)}:",
            code_block(result.hazard.port.code or "", ""),
        ]
    parts.append(table(*backend_table(run), numeric=3))
    notes = [*baseline_notes(run), *backend_notes(run.backends, run.left_out)]
    notes += run.swept.notes if run.swept else []
    parts += ["\n".join(f"- {escaped(note)}" for note in notes[:MOST_ROWS])] if notes else []
    if known:
        parts.append(
            f"<details><summary>{len(known):,} known</summary>\n\n{_results(known)}\n\n</details>"
        )
    return "\n\n".join(parts) + "\n"


def _results(pairs: Sequence[tuple[CaseResult, Result]]) -> str:
    facts = [dict(particulars(each, result)) for each, result in pairs]
    for fact in facts:
        fact.setdefault("cause", fact.get("reason", ""))
    columns = [column for column in _COLUMNS if any(column in fact for fact in facts)]
    rows = (
        [each.case.name, result.label, result.verdict, *[fact.get(c, "") for c in columns]]
        for (each, result), fact in zip(pairs, facts, strict=True)
    )
    return table(["case", "backend", "verdict", *columns], rows)
