"""A case and its results, as the data of one row of the matrix and of its panels."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from padcheck.core.case import Case
from padcheck.core.layer import Array, Tensors
from padcheck.core.layout import in_layout
from padcheck.core.results import CaseResult, Result
from padcheck.core.text import file_stem, printable, shape_text
from padcheck.drivers.details import CaseDetail, Detail
from padcheck.present.html.document import Parts
from padcheck.present.html.exhibits import exhibit_data
from padcheck.present.notes import case_sentences
from padcheck.present.summary import particulars
from padcheck.present.text import (
    cause_ids,
    digits_to_tell_apart,
    emitted_lines,
    number,
    printable_lines,
)

LISTED_CELLS = 400


def row_data(
    each: CaseResult, detail: CaseDetail | None, faults: Mapping[int, int], parts: Parts
) -> dict[str, Any]:
    """`faults` has the number of each result's fault, from 1, by the result's id."""
    case = each.case
    at_size = f"At input size {each.input_size}: " if each.input_size else ""
    # A finding's description only repeats its cause and its condition.
    description = "" if each.group else case.description
    about = [at_size + case.describe(), *case_sentences(case), description, case.source]
    about.append(f"Tags: {', '.join(case.tags)}" if case.tags else "")
    row: dict[str, Any] = {
        "name": printable(case.name),
        "op": parts.add(case.op),
        "about": [parts.add(printable(" ".join(text.split()))) for text in about if text],
        "cells": [],
    }
    for result in each.results:
        cell = _cell(each, result, parts)
        if detail and result.is_mismatch:
            cell |= _mismatch(result, detail.mismatches[result.label], parts)
            cell["fault"] = faults.get(id(result))
        row["cells"].append(parts.add(cell))
    if each.nodes:
        row["nodes"] = list(map(printable, each.nodes))
    if each.group:
        row["when"] = printable(each.group.condition)
    if detail or each.nodes:
        row["stem"] = file_stem(case.name)
    if detail:
        row["file"] = None if detail.file is None else parts.lines(detail.file)
        tensors = _tensors(case, detail.data) if detail.data else ()
        row["tensors"] = parts.add([[title, parts.add(text)] for title, text in tensors])
    return row


def _cell(each: CaseResult, result: Result, parts: Parts) -> dict[str, Any]:
    facts = [fact for fact in particulars(each, result) if fact[0] != "emitted"]
    facts += [("remark", printable(remark)) for remark in result.remarks]
    cell: dict[str, Any] = {
        "label": result.label,
        "verdict": result.verdict,
        "facts": [parts.add(fact) for fact in facts],
    }
    if not result.is_live:
        cell["written"] = True
    if result.comparison.valueless:
        cell["valueless"] = True
    if result.hazard.port and result.hazard.port.code:
        cell["port"] = parts.lines(result.hazard.port.code)
    return cell


def _mismatch(result: Result, detail: Detail, parts: Parts) -> dict[str, Any]:
    digits = digits_to_tell_apart(*result.difference.first) if result.difference else 4
    cell: dict[str, Any] = {
        "cause": cause_ids(result),
        "kind": "recorded" if result.recorded else result.kind,
        "fails": result.fails,
    }
    if result.standing and not result.recorded:
        cell["standing"] = result.standing.state
    if detail.whole:
        cell["whole"] = exhibit_data(detail.whole, parts, digits)
    if detail.step:
        explanation = result.explanation
        was_kept = bool(result.comparison.only_alone and explanation and explanation.evidence)
        cell["step"] = [result.step, exhibit_data(detail.step, parts, digits), was_kept]
    if emitted := emitted_lines(result):
        cell["emitted"] = parts.lines("\n".join(emitted))
    if result.traceback:
        cell["traceback"] = parts.lines("\n".join(printable_lines(result.traceback)))
    if detail.script:
        ending = f"-{file_stem(result.backend)}{detail.script.suffix}"
        cell["script"] = [parts.lines(detail.script.text), ending]
    return cell


def _tensors(case: Case, data: Tensors) -> Iterator[tuple[str, str]]:
    yield _listed("Input", in_layout(data.x, case.layout), case.layout)
    if data.w is not None:
        yield _listed("Weights", data.w, ", ".join([*case.weight_axes, *case.axis_names]))
    if data.bias is not None:
        yield _listed("Bias", data.bias, "one for each output channel")
    if data.dy is not None:
        yield _listed("Cotangent", in_layout(data.dy, case.layout), "the output's axes")


def _listed(name: str, values: Array, axes: str) -> tuple[str, str]:
    cut = ", cut short at each ..." if values.size > LISTED_CELLS else ""
    text = np.array2string(
        values,
        separator=", ",
        threshold=LISTED_CELLS,
        edgeitems=2,
        formatter={"float_kind": lambda value: number(float(value), 7)},
    )
    return f"{name}: {shape_text(values.shape)} ({axes}){cut}", text.replace("\n\n", "\n")
