"""What MLX's functions and layers have in common."""

from __future__ import annotations

from padcheck.backends.call import Call
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Speller
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.calls.syntax import CallProblem
from padcheck.core.case import Case
from padcheck.core.layer import Tensors

LAYOUTS = {1: "NWC", 2: "NHWC", 3: "NDHWC"}
STREAM = "*, stream=None"


def refuse_stream(given: Given) -> None:
    if given.has("stream"):
        raise CallProblem("padcheck runs MLX on its default device; remove it", "stream")


def require_by_position(given: Given, *names: str) -> None:
    for name in names:
        if name in given.invocation.keywords and not given.loose:
            raise CallProblem("it takes this only by position; remove the keyword", name)


def layer_as_pasted(given: Given) -> Speller:
    """For a layer without weights."""

    def spell(backend: object, case: Case, data: Tensors) -> Call:
        return call_of(given, f"y = {source_of(given)}({given.x})", case, data)

    return spell
