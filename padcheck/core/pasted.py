"""A framework's own call, which a case may be written as."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from padcheck.core.case import Case


class Pasted(NamedTuple):
    text: str
    framework: str
    """Whose call it was read as, by its name in prose."""
    beside: Mapping[str, Any] = {}
    """What the case's other keys say of the weights, which a function's text doesn't."""
    settles_ties: str = ""
    """Where keys only stand in for its arguments: the cause to name, of several that fit."""
    has_bias: bool = False
    """Whether it adds one. That is zero, and no key of the case, unless the case gives it."""


def pasted_frameworks(cases: Iterable[Case]) -> list[str]:
    """One for each pasted call, whether that is a case or a step."""
    return [call.framework for case in cases for call in case.calls_by_step.values()]
