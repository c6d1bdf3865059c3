"""What a backend did with one call, before anyone judges it."""

from __future__ import annotations

from typing import Literal, NamedTuple

from padcheck.core.layer import Array


class Outcome(NamedTuple):
    status: Literal["output", "unsupported", "error", "crash", "timeout"]
    shape: tuple[int, ...] | None = None
    """Channels-first, like `values`."""
    values: Array | None = None
    """None where only the shape is known."""
    message: str = ""
    slack: Array | None = None
    """For output that a person wrote down: how far each cell may have been rounded."""

    @classmethod
    def of(cls, values: Array) -> Outcome:
        return cls("output", values.shape, values)
