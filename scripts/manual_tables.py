"""Rewrites the generated tables in docs/. A test fails when they are out of date."""

from __future__ import annotations

import re
from collections import Counter
from math import prod
from pathlib import Path

import numpy as np
import yaml
from call_tables import call_tables

from padcheck.backends.call import Unsupported
from padcheck.backends.registry import backend_from, backend_names
from padcheck.core.outcome import Outcome
from padcheck.core.ranges import Ranges
from padcheck.core.refusal import pasted_call_refused
from padcheck.core.results import Output
from padcheck.core.text import shape_text
from padcheck.core.verdict import judge
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.engine.diagnosis.readings import readings
from padcheck.formats.cases.load import case_from_keys
from padcheck.ops.registry import OPS, build_case, op_of
from padcheck.present.text import numbers

ROOT = Path(__file__).parent.parent


class EveryKernel:
    def __contains__(self, kernel):
        return True


FACTS = {"version": "", "onednn": False, "area": True, "adaptive": True}
FACTS |= dict.fromkeys(["kernels", "gradients"], EveryKernel())
"""In place of what the backends say once started, so that the table needs none installed."""


def example_case(keys):
    case = (case_from_keys if "call" in keys else build_case)({"input": "ramp"} | keys)
    if case.w_shape and "weights" not in keys:
        case = case.changed(weights=[10**power for power in range(prod(case.w_shape))])
    return case


def results(case, right, theirs):
    """Both results, cut down to where they differ if they are long."""
    outputs = [answer and Output.of_reference(case, answer) for answer in (right, theirs)]
    if not all(outputs) or max(len(output.flat()) for output in outputs) <= 6:
        shaped = all(outputs) and case.rank > 1 and outputs[0].shape != outputs[1].shape
        return [
            "no output"
            if o is None
            else (f"{shape_text(o.shape)} " if shaped else "") + numbers(o.flat())
            for o in outputs
        ]
    if outputs[0].shape != outputs[1].shape:
        return [f"shape {shape_text(output.shape)}" for output in outputs]
    cell = int(np.argmax(abs(outputs[0].values - outputs[1].values)))
    return [f"cell {cell} is {numbers([output.flat()[cell]])[1:-1]}" for output in outputs]


def cause_row(cause, meaning, keys):
    case = example_case(keys)
    written = yaml.safe_dump(keys, default_flow_style=True, sort_keys=False, width=200).strip()[
        1:-1
    ]
    if cause.endswith("-refused"):
        refusals = [*op_of(case).refusals(case), *pasted_call_refused(case)]
        assert cause in [each.cause for each in refusals], cause
        return f"| `{cause}` | {meaning} | `{written}` |"
    data = case.tensors()
    right = case.answer(data)
    for reading in readings(case):
        if reading.causes == (cause,) and (theirs := reading.answer(case, data)):
            shown = np.where(theirs.undefined, np.nan, theirs.values)
            if judge(right, Outcome.of(shown)) != "ok":
                cells = [f"`{cause}`", meaning, f"`{written}`", *results(case, right, theirs)]
                return f"| {' | '.join(cells)} |"
    raise AssertionError(f"the example of {cause} doesn't show it")


def cause_tables():
    sections = yaml.safe_load((ROOT / "scripts/cause_examples.yaml").read_bytes())
    lines = []
    for title, causes in sections.items():
        headings = ["Id", "Meaning", "Example", "Right output", "With this cause"]
        headings = ["Id", "What is refused", "Example"] if title == "Refusals" else headings
        lines += [f"### {title}", "", f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
        lines += [*[cause_row(cause, *about) for cause, about in causes.items()], ""]
    return "\n".join(lines).strip()


def share_text(part, whole):
    if part == whole:
        return "all"
    return "some" if part else ""


def support_table():
    space = Space(Ranges(op=tuple(OPS), size=[4], sample_size=[1, 4]))
    cases = [
        case
        for number, part in enumerate(space.streams)
        for index in range(0, part.length, 1 if part.length < 20 else 7)
        for case in space.cases(Chunk(number, index, index + 1))
    ]
    trials = [(case, case.tensors()) for case in cases]
    columns = [*OPS, "grad"]
    total = Counter("grad" if case.grad else case.op for case in cases)
    lines = [
        f"| Backend | {' | '.join(columns)} |".replace("_", " "),
        "|---" * (len(columns) + 1) + "|",
    ]
    for name in backend_names():
        backend, supported = backend_from(name), Counter()
        if backend.only_quantised:
            continue
        backend.facts = FACTS
        for case, data in trials:
            try:
                backend.spell(case, data)
            except Unsupported:
                continue
            supported["grad" if case.grad else case.op] += 1
        marks = [share_text(supported[column], total[column]) for column in columns]
        lines.append(f"| `{name}` | {' | '.join(marks)} |")
    return "\n".join(lines)


def pages():
    """Each page's path, and its text with a fresh table."""
    tables = {"causes.md": cause_tables, "backends.md": support_table, "calls.md": call_tables}
    for name, table in tables.items():
        path = ROOT / "docs" / name
        start, _, end = re.split(
            r"(?s)(?<=<!-- generated -->)(.*)(?=<!-- end -->)", path.read_text("utf-8")
        )
        yield path, f"{start}\n{table()}\n{end}"


if __name__ == "__main__":
    for page, text in pages():
        page.write_text(text, "utf-8")
