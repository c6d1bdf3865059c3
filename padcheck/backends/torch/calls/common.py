"""What PyTorch's functions and layers have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from padcheck.backends.call import Call
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Speller
from padcheck.backends.calls.source import call_of, source_of
from padcheck.core.case import Case
from padcheck.core.layer import Tensors

RANKS = (1, 2, 3)


def take_input(given: Given, *layouts: str) -> int:
    rank = given.takes(*layouts)
    if "input" in given.signature.names:
        given.input("input")
    return rank


def take_input_of_rank(given: Given, rank: int) -> None:
    """N may be left out."""
    axes = "DHW"[-rank:]
    take_input(given, f"NC{axes}", f"C{axes}")


def per_axis(given: Given, name: str, least: int = 1) -> list[int]:
    """A list of one stands for every axis, as one number does."""
    cells = given.cells(name, given.rank, 1, least=least)
    return cells * (given.rank // len(cells))


def is_layer(given: Given) -> bool:
    return "input" not in given.signature.names


def as_pasted(
    given: Given, check: Callable[[Any], None] | None = None, results: str = "y"
) -> Speller:
    """`check` raises Unsupported for what the docs rule out."""

    def spell(backend: object, case: Case, data: Tensors) -> Call:
        if check:
            check(case)
        applied = f"({given.x})" if is_layer(given) else ""
        return call_of(given, f"{results} = {source_of(given)}{applied}", case, data)

    return spell


def warn_if_printed(given: Given, shown: set[str], hidden: str) -> None:
    """A call that looks as print(model) would show it may have lost arguments on the way."""
    call = given.invocation
    if given.bare_words and not call.positional and call.keywords.keys() == shown:
        name = given.callee.rpartition(".")[2]
        given.warnings.append(
            f"print(model) doesn't show {name}'s {hidden}, so the defaults are checked; "
            "add any that the model sets."
        )
