"""What `padcheck identify` prints."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.core.case import Case
from padcheck.core.text import printable, shape_text
from padcheck.drivers.identify.identify import Identity
from padcheck.drivers.matching import Matching
from padcheck.formats.cases.write import case_yaml
from padcheck.present.terminal.matching import print_matching_calls
from padcheck.present.terminal.writer import Writer

MOST_LINES = 12
MOST_WEIGHTS = 100
"""More would fill the terminal, so only the JSON has them."""


def _listed(clauses: Sequence[str], word: str = "and") -> str:
    *first, last = clauses
    return f"{', '.join(first)}{',' * (len(first) > 1)} {word} {last}" if first else last


def _settings(case: Case) -> str:
    return ", then ".join(f"{step.op} with {step.settings_text()}" for step in case.chain)


def identity_message(name: str, found: Identity) -> str:
    case = found.case or found.near
    if case is None:
        if not found.layouts:
            return f"{name} is none of padcheck's ops: it {_listed(found.differences)}."
        facts = f"Read as {found.layouts[0]}, it {_listed(found.differences)}."
        return f"No case was found for {name}, as {_listed(found.layouts, 'or')}. {facts}"
    given = f"On {shape_text(case.shape)} ({case.layout}), {name}"
    if found.case:
        text = f"{given} is {_settings(case)}."
        if found.changes_nothing:
            text += " That leaves the input as it is."
        elif case.w_shape and max(case.w_shape[1:]) == 1 and case.x_shape == case.y_shape:
            text += " That only scales and shifts each channel, as a normalisation does."
    else:
        text = f"{given} is no case exactly. It follows {_settings(case)}, but it "
        text += f"{_listed(found.differences)}."
    others, shape = found.rivals
    if others:
        text += f" On this shape, these fit as well: {'; '.join(map(_settings, others))}."
    if shape:
        text += f" --shape {'x'.join(map(str, shape))} would tell them from the first."
    return text


def _brief(call: Matching) -> Matching:
    """Code that lists each cell's weights runs to pages."""
    if not call.does or call.code.count("\n") < MOST_LINES:
        return call
    remedy = f"padcheck port with --to {call.backend} looks for longer code"
    return call._replace(code="", does="", obstacle=f"{call.obstacle}; {remedy}")


def print_identity(name: str, found: Identity, calls: Sequence[Matching], out: Writer) -> None:
    out.paragraph(printable(identity_message(name, found)))
    if (case := found.case or found.near) is None:
        return
    out.line()
    if found.case:
        out.line("This case reproduces it on fresh random data", "bold")
    else:
        out.line("The nearest case, which doesn't reproduce it", "bold")
    weights = case.file_keys().get("weights", ())
    is_long = len(weights) > MOST_WEIGHTS
    for line in case_yaml(case.changed(weights=None, bias=None) if is_long else case).splitlines():
        out.line(f"  {line}")
    if is_long:
        out.line(f"  # Its {len(weights):,} weights, and any bias, are left out; --json has them.")
    print_matching_calls([_brief(each) for each in calls], out, "padcheck run with ")
