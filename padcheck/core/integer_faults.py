"""What the causes of several ops' integer kernels share."""

from __future__ import annotations

from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS
from padcheck.core.grid import Grid
from padcheck.core.layer import Array
from padcheck.core.layout import channels_to_end
from padcheck.core.probing import Changes

INTO_CHANNELS_FIRST = "the result is written channels-last, into a tensor that is channels-first"


def integer_zero(case: Case) -> float:
    """The real number that the integer 0 stands for. It is 0 unless there is a zero point."""
    grid = case.number_type
    return -grid.zero_point * grid.scale if isinstance(grid, Grid) else 0.0


def holds_integer_zero(case: Case, what: str = "padding") -> str:
    assert case.quant is not None
    return (
        f"{what} holds the integer 0, which stands for {integer_zero(case):g}, and not the zero "
        f"point of {case.quant.zero_point}"
    )


def has_doubtful_layout(case: Case) -> bool:
    """An input of one cell is in both layouts at once, so a kernel may take it for the other."""
    _, channels, *size = case.x_shape
    is_widened = case.has_output and max(case.y_shape[2:]) > 1
    return case.dtype in INTEGERS and channels > 1 and max(size) == 1 and is_widened


def as_if_channels_last(y: Array) -> Array:
    return channels_to_end(y).reshape(y.shape)


def with_more_channels(case: Case) -> list[Changes]:
    """A longer input would settle the layout, so a fresh case needs room of another kind."""
    return [{"channels": case.x_shape[1] + 5}] if has_doubtful_layout(case) else []
