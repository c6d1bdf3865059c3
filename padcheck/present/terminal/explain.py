"""`padcheck explain`, as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.console import Console

from padcheck.core.case import Case
from padcheck.core.layer import Answer, Layer
from padcheck.core.results import CaseResult, Output
from padcheck.core.text import counted, printable, shape_text
from padcheck.drivers.explain import distinct_readings
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.registry import op_of
from padcheck.ops.window.case import Windowed
from padcheck.present.drawing import Drawing, Track, draw
from padcheck.present.terminal.writer import Writer
from padcheck.present.text import backend_label, cause_text, numbers

ROWS = 6
SHOWN_VALUES = 16
_MARKS = {"cell": "#", "padding": "p", "outside": "+"}
_LABEL = 14


def print_explanation(each: CaseResult, console: Console) -> None:
    case, out = each.case, Writer(console)
    out.line(printable(case.name), "bold")
    for text in filter(None, [case.describe(), case.description, case.source]):
        out.paragraph(printable(" ".join(text.split())))
    layers = layers_to_draw(each)
    for index, name in enumerate(case.axis_names):
        out.line()
        out.line(f"Axis {name}: {counted(case.x_shape[2 + index], 'cell')}", "bold")
        for label, step in op_of(case).arithmetic(case, index):
            out.paragraph(f"{label:<9} {step}", 2, 10)
        if layers and worth_drawing(case, index):
            out.line()
            columns = (out.width - _LABEL) // (len(str(max(case.x_shape + case.y_shape))) + 2) - 2
            focus, box = focus_of(each, index)
            for text, style in _picture(
                case, draw(layers, index, focus, ROWS, max(columns, 4), box)
            ):
                out.line(text, style)
    if layers:
        out.line()
        out.paragraph(
            "# a cell that the window covers   p padding   + past the input and its padding",
            style="dim",
        )
    _print_readings(each, out)
    _print_backends(each, out)


def worth_drawing(case: Case, index: int) -> bool:
    alone = case.x_shape[2 + index] == case.y_shape[2 + index] == 1
    return not alone or max(case.x_shape[2:] + case.y_shape[2:]) == 1 == index + 2 - case.rank


def layers_to_draw(each: CaseResult) -> dict[str, Layer]:
    """The reference, then the backends whose windows are known, together where they agree."""
    if not each.case.has_output and not isinstance(each.case, Windowed):
        return {}
    alike: dict[str, tuple[list[str], Layer]] = {}
    for result in each.mismatches:
        if result.layer is not None:
            alike.setdefault(result.message, ([], result.layer))[0].append(backend_label(result))
    others = {f"{', '.join(names)}:": layer for names, layer in alike.values()}
    return {"reference": each.case.layer(), **others}


def focus_of(each: CaseResult, index: int) -> tuple[int | None, int]:
    """The window with the first wrong cell, where cells are windows, and its box."""
    case = each.case
    cell = next((r.difference.cell for r in each.mismatches if r.difference), None)
    if cell is None or case.grad or case.op in ("conv_transpose", "pool_unpool"):
        return None, 0
    axis = case.layout.index(case.axis_names[index]) - len(case.layout)
    has_boxes = isinstance(case, CropAndResizeCase) and len(cell) == 4
    return cell[axis if len(cell) == len(case.layout) else index + 2], cell[0] if has_boxes else 0


def _picture(case: Case, drawing: Drawing) -> Iterator[tuple[str, str]]:
    columns, transposed = drawing.columns, case.op == "conv_transpose"
    width = max(len(str(column)) for column in columns) + 1
    right = drawing.tracks[0].windows
    gaps = {after for before, after in pairwise(columns) if after > before + 1}

    def row(label: str, marks: Sequence[str], elided: str = " ") -> str:
        cut = [
            f" {elided}" * (c in gaps) + m.rjust(width) for c, m in zip(columns, marks, strict=True)
        ]
        ends = [elided if more else " " for more in (columns[0] > 0, columns[-1] < right.size - 1)]
        return f"{label:<{_LABEL}}{ends[0]}{''.join(cut)} {ends[1]}"

    yield (
        row("  output cell" if transposed else "  input cell", list(map(str, columns)), "…"),
        "dim",
    )
    noun = "input" if transposed else "window" if isinstance(case, Windowed) else "output"
    for track in drawing.tracks:
        style = "green" if track is drawing.tracks[0] else "red"
        yield f"  {track.label.removesuffix(':')}", f"bold {style}"
        reference = drawing.tracks[0]
        if track is not reference and (track.rows, track.windows[:4]) == (
            reference.rows,
            right[:4],
        ):
            yield "    the same windows on this axis", ""
            continue
        if not track.windows.length:
            yield "    no windows", ""
        if track.rows and min(track.rows) > 0:
            yield "    …", "dim"
        for window, positions in track.rows.items():
            line = row(f"    {noun} {window}", _marks(track, positions, columns))
            yield line.rstrip() + "  off the image" * (not positions), style
        if track.rows and max(track.rows) < track.windows.length - 1:
            yield "    …", "dim"


def _marks(track: Track, positions: list[int], columns: list[int]) -> list[str]:
    places = [(column in positions, track.windows.place(column)) for column in columns]
    return [_MARKS[place] if read else "." if place == "cell" else " " for read, place in places]


def _result_text(case: Case, answer: Answer | None) -> str:
    if answer is None:
        return "no output"
    output = Output.of_reference(case, answer)
    values = output.flat()
    listed = f" {numbers(values)}" if values and len(values) <= SHOWN_VALUES else ""
    return f"shape {shape_text(output.shape)}{listed and ', values'}{listed}"


def _print_readings(each: CaseResult, out: Writer) -> None:
    found = distinct_readings(each)
    out.line()
    out.line(counted(len(found), "reading"), "bold")
    for number, reading in enumerate(found, 1):
        result = _result_text(each.case, reading.answer)
        out.paragraph(f"{number}. {' or '.join(reading.causes)}: {result}", 2, 3)
        out.paragraph(reading.sentence, 5, style="cyan")
        out.paragraph(f"followed by: {', '.join(reading.followers) or 'none here'}", 5, 2)


def _print_backends(each: CaseResult, out: Writer) -> None:
    others = [result for result in each.results if result.verdict != "ok"]
    if others:
        out.line()
        out.line("Backends that don't give the reference's answer", "bold")
    for result in sorted(others, key=lambda result: not result.is_mismatch):
        out.paragraph(f"{backend_label(result)}: {result.verdict}: {cause_text(result)}", 2, 3)
        if result.said and result.said not in result.message:
            out.paragraph(f"It said: {printable(result.said)}", 5, style="dim")
        if result.doc:
            out.paragraph(f"Its docs, in short: {result.doc_says} {result.doc}", 5, style="dim")
