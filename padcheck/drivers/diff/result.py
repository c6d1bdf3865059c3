"""What `padcheck diff` finds. Every report of it is drawn from these."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from padcheck.core.results import Sizes
from padcheck.drivers.pictures import Picture


class Side(NamedTuple):
    name: str
    """As it was given."""
    inputs: str
    """What it was given, such as "image 1×3×224×224"."""
    layers: int = 1
    """How many window layers it has."""


class Change(NamedTuple):
    """What makes B match A."""

    says: str
    """Whole sentences, which also say whether the code was run."""
    code: str = ""
    """In B's framework."""


class Gap(NamedTuple):
    """How far apart two results of one shape are."""

    largest: float
    mean: float
    """Both leave out the cells that aren't finite."""
    unequal: float
    """The share of cells that differ at all."""
    beyond: float
    """The share that differ by more than rounding explains."""
    tolerance: float | None
    """The most that rounding explains in any cell. None where a side's op is unknown."""
    in_grey_levels: bool
    not_finite: float = 0.0
    """The share of cells that differ, and in which a side has NaN or an infinity."""

    def amount(self, value: float) -> str:
        number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        unit = " grey level" if number == "1" else " grey levels"
        return number + (unit if self.in_grey_levels else "")

    def text(self) -> str:
        return f"{self.amount(self.largest)} apart at most, and {self.amount(self.mean)} on average"


class Distance(NamedTuple):
    """What two calls or functions gave for one image."""

    image: str
    """What it held, such as "whole numbers from 0 to 255"."""
    shapes: tuple[tuple[int, ...], tuple[int, ...]]
    """Of A's result and B's, each in its own layout."""
    gap: Gap | None
    """None where the results differ in shape."""


@dataclass(frozen=True)
class Difference:
    """Two layers that stand in the same place, and compute differently."""

    a: str
    b: str
    causes: tuple[str, ...]
    """The first leads."""
    message: str
    """It names A and B, and has no capital of its own or full stop."""
    settings: tuple[str, str] = ("", "")
    """What each side does, in a case's words."""
    picture: Picture | None = None
    """With the footprints of "A" and "B", on the first axis where it can show the difference."""
    change: Change | None = None
    input_size: int | None = None
    """The models' input size, if they agree here at their own."""
    sizes: Sizes | None = None
    """Of the sizes that were asked for: where these two part, and where they were seen to agree."""
    distance: Distance | None = None
    """For two calls or functions: at `input_size`, if there is one."""

    @property
    def cause(self) -> str:
        return self.causes[0]


class Unpaired(NamedTuple):
    """A window layer that wasn't compared."""

    side: Literal["a", "b"]
    layer: str
    reason: str
    settings: str = ""
    """What it does, if it could be read."""


@dataclass(frozen=True)
class Diff:
    a: Side
    b: Side
    compared: int
    """How many pairs of layers."""
    differences: Sequence[Difference]
    unpaired: Sequence[Unpaired] = ()
    sizes: Sizes | None = None
    """Where any pair parts, and where none does. At a size in neither, some weren't compared."""
    asked_sizes: range | None = None
    notes: Sequence[str] = ()
    """Sentences on how the two were read, and on what wasn't checked."""
    problems: Sequence[str] = ()
    """Why the answer can't be trusted, if it can't."""
    is_of_calls: bool = False
    """Whether the sides are calls or functions, and not models."""
    distance: Distance | None = None
    """For those, at their own shape."""
    nearby_sizes: range | None = None
    """For two models: sizes that --sizes would take, from their own upwards."""

    @property
    def exit_status(self) -> int:
        return 2 if self.problems else int(bool(self.differences))
