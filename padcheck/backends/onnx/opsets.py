"""The opset that a pasted call names, which holds for its case in place of the backend's."""

from __future__ import annotations

from functools import lru_cache

from padcheck.backends.calls.syntax import Invocation, parse_call
from padcheck.core.case import Case

FRAMEWORK = "ONNX"
LAST_WITH_UPSAMPLE = 9


def opset_named(call: Invocation) -> object:
    """Unchecked. None where the call leaves it to the backend."""
    opset = call.keywords.get("opset")
    return LAST_WITH_UPSAMPLE if opset is None and call.callee.endswith("Upsample") else opset


@lru_cache(maxsize=1024)
def _opset_in(text: str) -> object:
    return opset_named(parse_call(text))


def opsets_of(case: Case) -> list[int]:
    """In order. Only the steps of a chain can name more than one."""
    calls = [each.call for each in (case, *case.chain) if each.call]
    named = {_opset_in(call.text) for call in calls if call.framework == FRAMEWORK}
    return sorted(opset for opset in named if isinstance(opset, int))
