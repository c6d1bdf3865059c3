"""A port as `padcheck port` prints it. All but the code is comments, so it can be pasted whole."""

from __future__ import annotations

from textwrap import wrap

from padcheck.core.case import Case
from padcheck.core.text import printable
from padcheck.drivers.port.finding import Found, Missing, Target

WIDTH = 80


def port_text(case: Case, target: Target, found: Found | Missing) -> str:
    mark = "//" if target.language == "javascript" else "#"
    sentences = [f"{case.name} on {target.name} {target.version}".strip()]
    if found.native is not None:
        sentences.append(f"The native call {found.native.fault}.")
    code = []
    if isinstance(found, Missing):
        sentences.append(found.note)
        sentences += [f"Code that {each.does} {each.fault}." for each in found.tried]
    else:
        is_native = found.native is None
        sentences.append(
            "The native call is already right." if is_native else f"This port {found.does}."
        )
        sentences.append(found.arrays)
        data = "" if found.shapes_only else ", on the case's data and on other data of both signs"
        sentences.append(f"It ran here{data}.")
        sentences.append(f"{found.checked[0].upper()}{found.checked[1:]}.")
        imports, _, source, _ = found.snippet
        code = [imports, "", source] if imports else [source]
    lines = [
        line
        for each in sentences
        for line in wrap(printable(each), WIDTH - len(mark) - 1, break_on_hyphens=False)
    ]
    return "\n".join([*[f"{mark} {line}" for line in lines], *code])
