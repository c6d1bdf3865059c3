"""A user's function as one side of a diff. What it computes is found by measuring it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from math import prod
from typing import Self

import numpy as np

from padcheck.core.case import Case
from padcheck.core.chain import on_input
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array
from padcheck.core.layout import in_layout, shape_in_layout
from padcheck.core.text import listed, shape_text
from padcheck.drivers.diff.calls.images import Shape, images, layouts_holding
from padcheck.drivers.diff.calls.meanings import restatements
from padcheck.drivers.diff.calls.rounding import Run, follows
from padcheck.drivers.diff.calls.side import Departure, NoResult, Runnable, settings_of
from padcheck.drivers.identify.function import InWorker
from padcheck.drivers.identify.identify import UNMOVED, UNSTEADY, Identity, identify
from padcheck.drivers.identify.views import Normalisation, View, views_of

_TAKES_UNIT_RANGE = (
    "makes bytes of values from 0 to 1, and padcheck's image runs from 0 to 255; "
    "wrap it in a function that divides by 255 first"
)
_UNSTEADY = (UNSTEADY, UNMOVED)


class FunctionSide(Runnable):
    def __init__(self, function: InWorker, dtype: str, x_shape: Shape, layout: str) -> None:
        self.function, self.dtype = function, dtype
        self.x_shape, self.layout = x_shape, layout
        self.shape = shape_in_layout(x_shape, layout)
        self._returned_shapes: dict[Shape, Shape] = {}
        self._original = self
        """The same function at the shape that the user gave, where it is measured in any case."""

    @classmethod
    def taking(cls, function: InWorker, dtype: str, x_shape: Shape, layout: str) -> Self:
        """In that layout or, if it raises there, in another. Raises BadInput."""
        errors = []
        for each in layouts_holding(x_shape, layout):
            side = cls(function, dtype, x_shape, each)
            try:
                side._returned(in_layout(side._image, each))
            except BadInput as error:
                if ", failed: " not in str(error):
                    raise
                errors.append(error)
            else:
                return side
        with suppress(BadInput):
            as_bytes = cls(function, "uint8", x_shape, layout)
            as_bytes._returned(in_layout(as_bytes._image, layout))
            errors[0] = BadInput(*errors[0].problems, "It does take uint8; add --dtype uint8")
        raise errors[0]

    @cached_property
    def _image(self) -> Array:
        return next(images(self.x_shape, only_bytes=True)).x

    def _returned(self, x: Array) -> Array:
        """Measuring sends any numbers, and a function of uint8 gets the nearest below."""
        held = np.clip(x, 0, 255) if self.dtype == "uint8" else x
        return self.function.result(np.ascontiguousarray(held, self.dtype))

    def _view(self, returned: Shape, moved: bool) -> View | None:
        return next(views_of(self._returned, self.shape, returned, self.layout, False, moved), None)

    @cached_property
    def moves_channels(self) -> bool:
        if self._original is not self:
            return self._original.moves_channels
        if view := self.identity.view:
            return view.is_moved
        returned = self._returned(in_layout(self._image, self.layout)).shape
        views = [self._view(returned, moved) for moved in (False, True)]
        plain, moved = (bool(view and view.box.keeps_channel_count) for view in views)
        return moved and not plain

    def returned_shape(self, y: Array) -> Shape:
        return self._returned_shapes[y.shape]

    def run(self, x: Array) -> Array:
        try:
            returned = self._returned(in_layout(x, self.layout))
        except BadInput as error:
            raise NoResult(f"gives no result: {error}") from None
        view = self._view(returned.shape, self.moves_channels)
        y = view.restore(returned) if view and self._is_an_image(view) else returned
        self._returned_shapes[y.shape] = returned.shape
        return y

    def _is_an_image(self, view: View) -> bool:
        """Any array can be read as one, but a flattened result isn't."""
        return view.box.keeps_channel_count or self._original.identity.view is not None

    def at(self, x_shape: Shape) -> Self:
        other = type(self)(self.function, self.dtype, x_shape, self.layout)
        other._original = self
        return other

    def measured(self) -> Self:
        return type(self)(self.function, self.dtype, self.x_shape, self.layout)

    @cached_property
    def identity(self) -> Identity:
        """A flattened image isn't measured: weights could mimic it, and take minutes to find."""
        returned = self._returned(in_layout(self._image, self.layout))
        if returned.squeeze().ndim <= 1 < len(self.x_shape[2:]) and returned.size > prod(
            self.x_shape[:2]
        ):
            return Identity()
        try:
            return identify(self._returned, self.shape, self.layout)
        except BadInput:
            return Identity()  # It may refuse the negative or large numbers that would measure it.

    @cached_property
    def case(self) -> Case | None:
        """Only if it accounts for this image too, which has a wider range than the probes."""
        found = self.identity
        if (case := found.case or found.near) is None:
            return None
        layer = found.departure.layer if found.departure else case.layer()
        normalisation = found.view.normalisation if found.view else None
        return case if follows(case, layer, Run.of(self, self._image), normalisation) else None

    @property
    def like(self) -> Case | None:
        if self._original is self or (case := self._original.case) is None:
            return self._original.case
        moved = on_input(case, self.x_shape)
        return moved if moved and moved.has_output else None

    @property
    def is_just_like(self) -> bool:
        return self._original is self

    @property
    def normalisation(self) -> Normalisation | None:
        view = self._original.identity.view
        return view.normalisation if view and self._original.case else None

    @cached_property
    def works_in_bytes(self) -> bool:
        if self.dtype == "uint8" or self._original is not self:
            return self.dtype == "uint8" or self._original.works_in_bytes
        # Code that clips to 1 gives only whole numbers for bytes, so fractions are tried too.
        return all(map(self._drops_fractions, (self._image * 0.99, self._image / 256)))

    def _drops_fractions(self, x: Array) -> bool:
        try:
            y = self.run(x)
            return bool((y == y.round()).all() or np.array_equal(y, self.run(np.floor(x))))
        except NoResult:
            return False

    def departure(self, x: Array, y: Array) -> Departure | None:
        case, found = self.case, self.identity.departure
        if (
            not case
            or not found
            or follows(case, case.layer(), Run(self, x, y), self.normalisation)
        ):
            return None
        return Departure(found.causes, f"departs from its settings: {found.sentence}")

    def frameworks(self) -> Sequence[str]:
        return self.function.frameworks()

    def restate_like(self, other: Case) -> None:
        if self.case is None or self.identity.departure:
            return
        run = Run.of(self, self._image)
        alike = restatements(self.case, other)
        fitting = (case for case in alike if follows(case, case.layer(), run, self.normalisation))
        self.case = next(fitting, self.case)

    def doubt(self) -> str:
        if self.identity.takes_unit_range:
            return _TAKES_UNIT_RANGE
        return next((each for each in self.identity.differences if each in _UNSTEADY), "")

    def inputs(self) -> str:
        return f"{self.dtype} {shape_text(self.shape)} ({self.layout})"

    def settings(self) -> str:
        if self.case is None:
            return "no op that padcheck can identify"
        after = self.normalisation.clauses() if self.normalisation else []
        return settings_of(self.case) + (f"; then it {listed(after)}" if after else "")
