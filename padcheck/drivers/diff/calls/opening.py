"""Makes the two sides from what the user wrote, so that both get one image and one filter."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from padcheck.core.case import Case, Keys
from padcheck.core.errors import BadInput
from padcheck.core.layout import channels_first_shape
from padcheck.drivers.diff.calls.function import FunctionSide
from padcheck.drivers.diff.calls.images import Shape, readings_of
from padcheck.drivers.diff.calls.pasted import CallSide, read_on, with_weights_of
from padcheck.drivers.diff.calls.side import Runnable, Workers
from padcheck.drivers.identify.function import InWorker
from padcheck.formats.cases.load import case_from_keys

_UNSIZED = "the call doesn't say"
_TO_SIZE = "the call doesn't say how large its weights are; add --filter, as in --filter 3x3"


class Written(NamedTuple):
    text: str
    is_call: bool


class Sides(NamedTuple):
    a: Runnable
    b: Runnable
    layout: str
    """In which --shape was read."""


def open_sides(
    written: Sequence[Written], shape: Shape, filter: Shape | None, dtype: str, workers: Workers
) -> Sides:
    """Raises BadInput."""
    layout, cases = _read(written, shape, filter)
    x_shape = channels_first_shape(shape, layout)
    functions: dict[int, Runnable] = {}
    for place, each in enumerate(written):
        if not each.is_call:
            function = InWorker(each.text, workers.timeout)
            workers.enter_context(function.session)
            functions[place] = FunctionSide.taking(function, dtype, x_shape, layout)

    def side(place: int) -> Runnable:
        if (case := cases.get(place)) is None:
            return functions[place]
        if case.w_shape:
            case = with_weights_of(cases.get(1 - place) or functions[1 - place].case, case)
        assert case.call is not None
        return CallSide(case, workers.of(case.call.framework), dtype)

    return Sides(side(0), side(1), layout)


def _read(
    written: Sequence[Written], shape: Shape, filter: Shape | None
) -> tuple[str, dict[int, Case]]:
    """The likeliest layout in which both calls can take the image, and their cases by place."""
    calls = {place: each.text for place, each in enumerate(written) if each.is_call}
    taken = [_own_layout(each.text, shape) if each.is_call else None for each in written]
    errors = []
    for layout in readings_of(shape, taken):
        try:
            return layout, _cases(calls, channels_first_shape(shape, layout), layout, filter)
        except BadInput as error:
            errors.append(error)
    raise errors[0]


def _own_layout(text: str, shape: Shape) -> str | None:
    for beside in ({}, {"filter": 1}):
        with suppress(BadInput):
            return case_from_keys({"call": text, "shape": shape, **beside}).layout
    return None


def _cases(
    calls: dict[int, str], x_shape: Shape, layout: str, filter: Shape | None
) -> dict[int, Case]:
    """A call that only names its weights takes their size from the other, or from --filter."""
    cases: dict[int, Case] = {}

    def read(place: int, beside: Keys) -> None:
        try:
            cases[place] = read_on(calls[place], x_shape, layout, beside)
        except BadInput as error:
            if beside or _UNSIZED not in str(error):
                raise BadInput(f"{'AB'[place]}: {error}") from None

    for place in calls:
        read(place, {})
    unsized = [place for place in calls if place not in cases]
    if filter and not unsized:
        raise BadInput("--filter: it only sizes weights that a call names, as w; remove it")
    for place in unsized:
        other = cases.get(1 - place)
        if filter and place == unsized[0]:
            read(place, {"filter": filter})
        elif other and (beside := _window_of(other)):
            read(place, beside)
        else:
            raise BadInput(f"{'AB'[place]}: {_TO_SIZE}")
    return cases


def _window_of(case: Case) -> Keys:
    """Only the weights' whole shape tells some calls their groups."""
    own = case.field_values()
    if own.get("groups", 1) > 1:
        return {"weights": np.asarray(case.tensors().w).tolist()}
    return {key: own[key] for key in ("filter", "out_channels") if key in own}
