"""A port as `padcheck port` prints it. All but the code is comments, so it can be pasted whole."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import wrap

from padcheck.core.case import Case
from padcheck.core.text import printable
from padcheck.drivers.conventions import Convention
from padcheck.drivers.port.finding import Found, Missing, Target, comment_mark
from padcheck.present.notes import case_sentences, remark_text

WIDTH = 80


def port_text(
    case: Case,
    target: Target,
    found: Found | Missing,
    conventions: Sequence[Convention] = (),
    with_helpers: bool = True,
) -> str:
    """`conventions` are those by which a pasted call differs from the reference."""
    mark = comment_mark(target.language)
    sentences = [f"{case.name} on {target.name} {target.version}".strip(), *case_sentences(case)]
    if found.native is not None:
        sentences.append(f"The native call {found.native.fault}.")
        if found.native.remark:
            sentences.append(remark_text("the native call", found.native.remark))
    code = []
    if isinstance(found, Missing):
        sentences.append(found.note)
        sentences += dict.fromkeys(f"Code that {each.does} {each.fault}." for each in found.tried)
    else:
        is_native = found.native is None
        sentences.append(f"{found.native_is_right}." if is_native else f"This port {found.does}.")
        sentences += [_not_followed(case, each) for each in conventions]
        if found.remark:
            sentences.append(remark_text(target.name, found.remark))
        sentences.append(found.arrays)
        data = ", on the case's data and on other data of both signs"
        sentences.append(f"It ran here{'' if found.checks.shapes_only else data}.")
        checked = found.checks.text
        sentences.append(f"{checked[0].upper()}{checked[1:]}.")
        if found.has_helpers and not with_helpers:
            sentences.append("It calls the functions that the first port above defines.")
        code = [found.text(with_helpers)]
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
