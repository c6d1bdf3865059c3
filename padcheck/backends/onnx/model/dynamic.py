"""Which of a layer's axes the file leaves open. A runtime may then take another path."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.backends.flow import Flow
from padcheck.backends.model import ModelInput

_BATCH, _SPACE = "N", "DHW"


def open_lengths(flows: Sequence[Flow], inputs: Sequence[ModelInput]) -> dict[Flow | None, str]:
    """For each tensor, the letters of its open axes. They stay open up to a global pool."""
    declared = dict(inputs)
    letters: dict[Flow | None, str] = {}
    for flow in flows:
        found = "".join(letters[source] for source in flow.inputs)
        if flow.role == "input":
            axes = declared[flow.node] or ("", "")
            found = "".join(_SPACE if n else _BATCH for n, a in enumerate(axes) if type(a) is str)
        is_global = flow.role == "window" and "Global" in flow.op
        letters[flow] = "".join(set(found) - set(_SPACE if is_global else ""))
    return letters


def dynamic_axes(letters: str, layout: str) -> list[int]:
    return [axis for axis, letter in enumerate(layout) if letter in letters]
