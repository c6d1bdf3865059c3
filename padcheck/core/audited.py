"""What a run adds when its cases are a model's layers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from padcheck.core.results import Standing


class Stop(NamedTuple):
    """A finding: the model can't run past this node."""

    node: str
    reason: str
    """At the model's own size if it stops there, and otherwise at the first of `sizes`."""
    at_own_size: bool = False
    sizes: tuple[int, ...] = ()
    """Those of --sizes at which it stops here."""
    standing: Standing | None = None

    @property
    def fails(self) -> bool:
        return self.standing is None or self.standing.state != "known"


class Audited(NamedTuple):
    model: str
    shapes: Mapping[str, tuple[int, ...]]
    """By input."""
    sizes: range | None
    layers: int
    """How many window layers it has, whether or not they could be read."""
    notes: tuple[str, ...] = ()
    stops: tuple[Stop, ...] = ()
    former_names: Mapping[str, str] = {}
    """The name of each case, by any that an old baseline may have for it."""
