"""One layer in an audit's terminal report: its nodes, what went wrong, its sizes and its port."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from padcheck.core.results import CaseResult, Result
from padcheck.core.text import counted, printable, shape_text
from padcheck.present.terminal.emitted import print_emitted
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import (
    cell_text,
    digits_to_tell_apart,
    number,
    sizes_text,
    spans_text,
    stage_text,
)

MOST_NODES = 6
_INDENT = 6


class LayerWriter(NamedTuple):
    out: Writer
    sizes: range | None
    most_nodes: int | None

    def nodes(self, lead: str, nodes: Sequence[str]) -> None:
        """A name is never broken, so that it can be searched for."""
        names = list(map(printable, nodes[: self.most_nodes]))
        if more := len(nodes) - len(names):
            names.append(f"and {more:,} more")
        line = " " * (_INDENT - 1) + (lead and f" {lead}")
        for name in [*[f"{name}," for name in names[:-1]], *names[-1:]]:
            if line.strip() and len(line) + len(name) >= self.out.width:
                self.out.line(line)
                line = " " * (_INDENT + 1)
            line += f" {name}"
        self.out.line(line)

    def mismatch(self, each: CaseResult, result: Result, has_numbers: bool) -> None:
        where = f", at input size {each.input_size}," if each.input_size else ""
        calls = " then ".join(call.text for call in each.case.calls_by_step.values())
        layer = f"{calls}, checked on {each.case.input_text()}." if calls else each.case.describe()
        self._paragraph(f"Layer {each.nodes[0]}{where} is {layer}")
        change = result.standing.change if result.standing else ""
        numbers = _numbers(each, result) if has_numbers else ""
        lead = f"{result.label} gives {numbers}" if numbers else f"On {result.label}"
        said = f"It said: {result.said}" if result.said not in result.message else ""
        parts = [f"{lead}: {result.message}", said, stage_text(result)]
        parts.append(change and f"Changed: {change}")
        self._paragraph(" ".join(f"{part.removesuffix('.')}." for part in parts if part), "cyan")
        print_emitted(result, self.out, _INDENT)

    def sizes_of(self, result: Result) -> None:
        if (sizes := result.hazard.sizes) and self.sizes:
            unread = [size for size in self.sizes if not any(size in part for part in sizes)]
            rest = f"; not compared at {spans_text(unread)}" if unread else ""
            self._paragraph(f"Sizes: {sizes_text(sizes)}{rest}.")

    def port(self, each: CaseResult, result: Result) -> None:
        if port := result.hazard.port:
            lead = f"Port of {each.nodes[0]} to {result.label}: " if port.code else ""
            self._paragraph(lead + port.note)
            for line in (port.code or "").splitlines():
                self.out.line(f"{' ' * _INDENT}  {line}", "green")

    def _paragraph(self, text: str, style: str = "") -> None:
        self.out.paragraph(printable(text), _INDENT, 2, style)


def _numbers(each: CaseResult, result: Result) -> str:
    if each.reference and (difference := result.difference):
        digits = digits_to_tell_apart(*difference.first)
        expected, got = (number(value, digits) for value in difference.first)
        cell = cell_text(each.case, each.reference.shape, difference.cell)
        return f"{got} for {expected} at {cell} ({counted(difference.cells, 'wrong cell')})"
    if each.reference and result.output:
        return f"{shape_text(result.output.shape)} for {shape_text(each.reference.shape)}"
    return ""
