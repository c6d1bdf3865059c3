"""A port as `padcheck port` prints it. All but the code is comments, so it can be pasted whole."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import wrap

from padcheck.core.case import Case
from padcheck.core.text import printable
from padcheck.drivers.conventions import Convention
from padcheck.drivers.port.finding import Found, Missing, Target
from padcheck.present.notes import case_sentences, remark_text

WIDTH = 80


def port_text(
    case: Case, target: Target, found: Found | Missing, conventions: Sequence[Convention] = ()
) -> str:
    """`conventions` are those by which a pasted call differs from the reference."""
    mark = "//" if target.language == "javascript" else "#"
    sentences = [f"{case.name} on {target.name} {target.version}".strip(), *case_sentences(case)]
    if found.native is not None:
        sentences.append(f"The native call {found.native.fault}.")
        if found.native.remark:
            sentences.append(remark_text("the native call", found.native.remark))
    code = []
    if isinstance(found, Missing):
        sentences.append(found.note)
        sentences += [f"Code that {each.does} {each.fault}." for each in found.tried]
    else:
        is_native = found.native is None
        sentences.append(f"{found.native_is_right}." if is_native else f"This port {found.does}.")
        sentences += [_not_followed(case, each) for each in conventions]
        if found.remark:
            sentences.append(remark_text(target.name, found.remark))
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


def _not_followed(case: Case, convention: Convention) -> str:
    assert case.call is not None
    return (
        f"Warning: this code follows the reference, and not {case.call.framework}, whose docs lead "
        f"one to expect another answer of the pasted call ({convention.cause}): "
        f"{convention.sentence}."
    )
