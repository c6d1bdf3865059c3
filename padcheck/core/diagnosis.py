"""Why a backend was wrong, and what its documentation makes of that."""

from __future__ import annotations

from typing import NamedTuple

from padcheck.core.layer import Layer
from padcheck.core.verdict import Kind

UNKNOWN = "unknown"
MEASURED = "measured"
"""The cause of a fault that has no named rule, and is described by what its cells really read."""
GEOMETRY = "geometry"
"""The cause of a fault whose windows or samples were measured, and have no named rule."""
UNNAMED_CAUSES = (UNKNOWN, MEASURED, GEOMETRY)
EARLIER_CALLS = "depends-on-earlier-calls"
PAD_FOLDED = "pad-folded"
LOW_PRECISION = "low-precision"


class Diagnosis(NamedTuple):
    causes: tuple[str, ...]
    """One id, or two that act together."""
    sentence: str
    alternatives: tuple[str, ...] = ()
    """Other causes that fit as well, on every input that could be tried."""
    layer: Layer | None = None
    """What the backend computes, where that is known."""
    step: int | None = None
    """In a chain: the number of the first step that is wrong alone. The causes are that step's."""
    step_layer: Layer | None = None
    """What the backend computes for that step alone, where that is known."""
    is_whole: bool = True
    """False where something besides that step's fault may be behind the chain's mismatch."""
    by_chance: Layer | None = None
    """One that gives this output and no other. It tells a fingerprint which cells are stray."""
    gist: str = ""
    """For a fault with no named cause: what is wrong, without this case's own numbers.

    It titles the fault, and results with the same gist count as one fault.
    """


class Claim(NamedTuple):
    """What a mismatch's kind rests on: most often, what a framework's docs say about a cause."""

    cause: str
    kind: Kind
    says: str
    doc: str
    """Empty where it rests on results, and not on documentation."""
    ops: tuple[str, ...] = ()
    """The ops that the claim is about. Empty means all."""


ANY_WRONG_OUTPUT = "any-wrong-output"
"""In place of a claim's cause: it is about each wrong output that no other claim covers."""
UNSETTLED = Claim("", "unspecified", "", "")
