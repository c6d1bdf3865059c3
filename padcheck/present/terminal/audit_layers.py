"""One layer in an audit's terminal report: its nodes, what went wrong, its sizes and its port."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from padcheck.core.results import CaseResult, Result
from padcheck.core.text import counted, printable, shape_text
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import cell_text, digits_to_tell_apart, number, sizes_text, spans_text

MOST_NODES = 6


class LayerWriter(NamedTuple):
    out: Writer
    sizes: range | None
    most_nodes: int | None

    def nodes(self, nodes: Sequence[str], indent: int) -> None:
        """A name is never broken, so that it can be searched for."""
        names = list(map(printable, nodes[: self.most_nodes]))
        if more := len(nodes) - len(names):
            names.append(f"and {more:,} more")
        line = ""
        for name in names:
            if line and indent + len(line) + len(name) + 3 > self.out.width:
                self.out.line(f"{' ' * indent}{line},")
                line = ""
            line = f"{line}, {name}" if line else name
        self.out.line(" " * indent + line)

    def mismatch(self, each: CaseResult, result: Result) -> None:
        where = f" at input size {each.input_size}" if each.input_size else ""
        calls = " then ".join(call.text for call in each.case.calls_by_step.values())
        layer = f"{calls}, checked on {each.case.input_text()}." if calls else each.case.describe()
        self.out.paragraph(printable(f"Example: {each.nodes[0]}{where}, {layer}"), 4, 2)
        standing = f" ({': '.join(filter(None, result.standing))})" if result.standing else ""
        self.out.paragraph(f"{result.label} {_outcome(each, result)}{standing}.", 6, 2)

    def hazard(self, each: CaseResult, result: Result) -> None:
        port, sizes = result.hazard
        if sizes and self.sizes:
            unread = [size for size in self.sizes if not any(size in part for part in sizes)]
            rest = f"; not compared at {spans_text(unread)}" if unread else ""
            self.out.paragraph(f"Sizes: {sizes_text(sizes)}{rest}.", 4, 2)
        if port:
            lead = f"{'Port' if port.code else 'No port'} of {each.nodes[0]} to {result.label}"
            self.out.paragraph(printable(f"{lead}: {port.note}"), 4, 2)
            for line in (port.code or "").splitlines():
                self.out.line(f"      {line}", "green")


def _outcome(each: CaseResult, result: Result) -> str:
    if each.reference and (difference := result.difference):
        digits = digits_to_tell_apart(*difference.first)
        expected, got = (number(value, digits) for value in difference.first)
        cell = cell_text(each.case, each.reference.shape, difference.cell)
        return f"gives {got} for {expected} at {cell} ({counted(difference.cells, 'wrong cell')})"
    if each.reference and result.output:
        return f"gives {shape_text(result.output.shape)} for {shape_text(each.reference.shape)}"
    endings = {"error": "refuses it", "crash": "crashes", "timeout": "doesn't answer"}
    return endings.get(result.verdict, "gets it wrong")
