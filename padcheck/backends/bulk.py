"""What a backend may offer so that a sweep can make its many calls more quickly."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from padcheck.backends.call import Call
from padcheck.core.case import Case


class InBulk:
    fuses: ClassVar[int] = 1
    """How many calls a sweep may join into one with `fuse`."""
    fuses_alike: ClassVar[bool] = False
    """Whether joined calls run as each would alone, so that a diagnosis may join some too."""
    fuses_neighbours: ClassVar[bool] = False
    """Whether one-axis cases keep their order, so that a compiler does their common work once."""

    def ignores_size(self, case: Case) -> bool:
        """Whether a sweep's one-axis case has the same call, but for x, at every size of input."""
        return False

    def fuse(self, calls: Sequence[Call]) -> Call:
        """The call that a worker gets for `calls`. For several, its y lists their results."""
        (call,) = calls
        return call

    def runs_long(self, call: Call) -> bool:
        """Whether it may use up the timeout of all that it is joined with."""
        return False
