"""What a backend did with one call, before anyone judges it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from padcheck.core.grid import Grid
from padcheck.core.layer import Array
from padcheck.core.low_types import LowType, Precision

if TYPE_CHECKING:
    from padcheck.core.verdict import Obstacle


class Outcome(NamedTuple):
    status: Literal["output", "unsupported", "error", "crash", "timeout"]
    shape: tuple[int, ...] | None = None
    """Channels-first, like `values`."""
    values: Array | None = None
    """None where only the shape is known."""
    message: str = ""
    slack: Array | None = None
    """For output that a person wrote down: how far each cell may have been rounded."""
    obstacle: Obstacle | None = None
    """What stood in the way of an unsupported case."""
    remarks: tuple[str, ...] = ()
    """What the adapter has to say of the call that it made."""
    traceback: str = ""
    """Where a user's kernel raised."""
    precision: Precision = "float32"
    """The type whose rounding its values are allowed."""
    grid: Grid | None = None
    """What its values were quantised to, if they were."""

    def held_in(self, kind: LowType | Grid) -> Outcome:
        """A case's own type holds in place of a backend's precision."""
        if isinstance(kind, Grid):
            return self._replace(precision="float32", grid=kind)
        return self._replace(precision=kind.name)

    @property
    def is_empty(self) -> bool:
        return self.status == "output" and 0 in (self.shape or ())

    @classmethod
    def of(cls, values: Array) -> Outcome:
        return cls("output", values.shape, values)
