"""A pad's arguments as most APIs take them, where a constant of 0 is the default."""

from __future__ import annotations

from collections.abc import Callable

from padcheck.backends.call import Form, python_float, require, require_allowed, require_covered
from padcheck.ops.pad.case import PadCase


def quoted_mode(case: PadCase, name: str) -> str | None:
    return None if case.mode == "constant" else f'"{name}"'


def fill_value(case: PadCase, number: Callable[[float], str] = python_float) -> str | None:
    return number(case.value) if case.mode == "constant" and case.value else None


def listed_pairs(case: PadCase) -> list[list[int]]:
    """For every axis of the case's layout, N and C included."""
    return Form(case.channels_last).whole([list(pair) for pair in case.pad], [0, 0])


def require_only_adds(case: PadCase, name: str) -> None:
    """A slice can say any crop, so a framework isn't said to lack one."""
    if case.negative_pad:
        reason = f"{name} only adds cells"
        require_covered(not case.only_crops, f"{reason}, and padcheck sends no slice for a crop")
        require(False, reason)


def require_mirror_fits(case: PadCase) -> None:
    """TensorFlow's MirrorPad, which TF.js and LiteRT copy, is documented to mirror only once."""
    spare = min(n - max(pair) for n, pair in zip(case.x_shape[2:], case.pad, strict=True))
    needed = {"reflect": 1, "symmetric": 0}.get(case.mode)
    fits = needed is None or spare >= needed
    require_allowed(fits, f"its docs let {case.mode} mirror only once")
