"""Which part of a route a mismatch comes from."""

from __future__ import annotations

from typing import Literal, NamedTuple

Stage = Literal["source", "converter", "runtime"]


class Blame(NamedTuple):
    stage: Stage
    reason: str
    """What was run or read to decide that. It has no capital or full stop."""
    emitted: str = ""
    """What the converter made, in a few lines. Empty if it made nothing."""
