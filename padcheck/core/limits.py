"""How large a case may be. Each limit is above real layers, and is checked before any work."""

from __future__ import annotations

TENSOR_CELLS = 2**28
"""Cells in the input, the padded input, the weights or the output."""
FILTER_CELLS = 2**21
"""Cells in one window: the reference takes one step for each."""
POOL_READS = 2**34
MULTIPLICATIONS = 2**40
BOXES = 2**16
LARGEST_NUMBER = 2**30
"""For sizes, strides and pads, which frameworks hold in 32-bit integers."""


class KeyProblem(ValueError):
    """A problem that is found on the whole case, and blamed on one key."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def refuse_above(limit: int, amount: int, key: str, what: str) -> None:
    """`what` has a slot for the amount: "the input has {} cells"."""
    if amount > limit:
        stated = what.format(f"{amount:,}")
        raise KeyProblem(key, f"{stated}, past the limit of {limit:,}; use a smaller case")
