"""The sentences that every report of a diff shares."""

from __future__ import annotations

from padcheck.core.results import Sizes
from padcheck.core.text import counted
from padcheck.drivers.diff.result import Diff, Difference
from padcheck.present.text import spans_text


def headline(diff: Diff) -> str:
    """For two models."""
    layers = f"A has {counted(diff.a.layers, 'window layer')} and B has {diff.b.layers:,}"
    compared = (
        f"{counted(diff.compared, 'pair')} {'was' if diff.compared == 1 else 'were'} compared"
    )
    pairs = [each for each in diff.differences if each.a and each.b]
    own = sum(each.input_size is None for each in pairs)
    found = f"{own:,} {'differs' if own == 1 else 'differ'}" if own else "none differs"
    if elsewhere := len(pairs) - own:
        more = f"{elsewhere:,}{' more' if own else ''} {'does' if elsewhere == 1 else 'do'}"
        found += f" at this size{';' if own else ', but'} {more} at others"
    sentences = [
        f"{layers}.",
        f"{compared}, and {found}." if diff.compared else "None was compared.",
    ]
    for each in diff.differences:
        side = "A" if each.a else "B"
        if each.cause == "cannot-run":
            where = "this size" if each.input_size is None else "some other sizes"
            sentences.append(f"Only {side} can't run at {where}.")
        elif not (each.a and each.b):
            sentences.append(f"{side} has a layer that the other lacks.")
    if diff.unpaired:
        sentences.append(f"{counted(len(diff.unpaired), 'layer')} couldn't be compared.")
    return " ".join(dict.fromkeys(sentences))


def layers_text(difference: Difference) -> str:
    named = (("A", difference.a), ("B", difference.b))
    return " and ".join(f"{side}'s {name}" for side, name in named if name)


def cause_sentence(difference: Difference) -> str:
    size = difference.input_size
    where = "" if size is None else f"at input size {size}, "
    return f"{' + '.join(difference.causes)}: {where}{difference.message}"


def parting_text(sizes: Sizes, asked: range) -> str:
    differ, agree = sizes
    unknown = [size for size in asked if size not in differ and size not in agree]
    parts = {"differ at": differ, "agree at": agree, "weren't all compared at": unknown}
    said = [f"{verb} {spans_text(each)}" for verb, each in parts.items() if each]
    return f"They {'; they '.join(said)}."
