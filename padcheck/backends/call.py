"""A framework's native call as a value: a worker runs it, and a repro script prints it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import isfinite, isnan
from typing import NamedTuple, Self, TypeVar

import numpy as np

from padcheck.core.dtypes import NumberType
from padcheck.core.layer import Array, Tensors
from padcheck.core.layout import channels_to_end, channels_to_front
from padcheck.core.verdict import Obstacle

T = TypeVar("T")
Rearrange = Callable[[Array], Array]


class Unsupported(Exception):
    """Why a backend isn't given a case. Raised before any call."""

    def __init__(self, *reason: object, obstacle: Obstacle = "inexpressible") -> None:
        super().__init__(*reason)
        self.obstacle = obstacle


def require(condition: object, reason: str) -> None:
    """For what the framework's API has no way to say."""
    if not condition:
        raise Unsupported(reason)


def require_allowed(condition: object, reason: str) -> None:
    """For what the API could say, and the framework's documentation forbids."""
    if not condition:
        raise Unsupported(reason, obstacle="forbidden")


def require_covered(condition: object, reason: str) -> None:
    """For what the framework may well do, and padcheck doesn't ask of it."""
    if not condition:
        raise Unsupported(reason, obstacle="unchecked")


class Form(NamedTuple):
    """How a framework wants its axes."""

    channels_last: bool = False
    lift: int = 0
    """Leading spatial axes of one cell, added where the framework has no op of the case's rank."""

    def lifted(self, array: Array) -> Array:
        return array.reshape(array.shape[:2] + (1,) * self.lift + array.shape[2:])

    def place(self, x: Array) -> Array:
        x = self.lifted(x) if self.lift else x
        return channels_to_end(x) if self.channels_last else x

    def restore(self, y: Array) -> Array:
        """Undoes `place`. An added axis that the framework changed stays, and shows as a fault."""
        if self.channels_last and y.ndim > 2:
            y = channels_to_front(y)
        if self.lift and y.shape[2 : 2 + self.lift] == (1,) * self.lift:
            return y.reshape(y.shape[:2] + y.shape[2 + self.lift :])
        return y

    def spatial(self, values: Sequence[T], neutral: T) -> list[T]:
        """One entry for each spatial axis, added ones included."""
        return [neutral] * self.lift + list(values)

    def whole(self, values: Sequence[T], neutral: T) -> list[T]:
        """One entry for each axis, N and C included."""
        spatial = self.spatial(values, neutral)
        return [neutral, *spatial, neutral] if self.channels_last else [neutral, neutral, *spatial]

    def shape(self, shape: Sequence[int]) -> list[int]:
        batch, channels, *size = shape
        size = self.spatial(size, 1)
        return [batch, *size, channels] if self.channels_last else [batch, channels, *size]

    def layout(self, rank: int) -> str:
        axes = "DHW"[-rank - self.lift :]
        return f"N{axes}C" if self.channels_last else f"NC{axes}"

    def filter_first(self, w: Array) -> Array:
        """Weights [a, b, *filter] as [*filter, b, a], the order of TensorFlow and its kin."""
        w = self.lifted(w)
        return w.transpose(*range(2, w.ndim), 1, 0)

    def depthwise(self, channels: int) -> Rearrange:
        """Puts depthwise weights in TensorFlow's order, [*filter, in, multiplier]."""
        return lambda w: self.filter_first(w.reshape(channels, -1, *w.shape[2:])).swapaxes(-1, -2)


CHANNELS_FIRST = Form()


@dataclass(slots=True)
class Call:
    code: str
    """Statements in the backend's language that read `arrays` by name and leave a result in y."""
    arrays: dict[str, Array]
    form: Form = CHANNELS_FIRST
    """How y is held. For a single op, x is held so too."""
    place_weights: Rearrange | None = None
    restore: Rearrange | None = None
    """Makes y channels-first, where `form` alone doesn't."""
    memory: int = field(default=0, kw_only=True)
    """The bytes that it may take, or 0 for any number."""
    remark: str = field(default="", kw_only=True)
    """A sentence for the user, where the case maps to a flag that people seldom mean."""
    held_in: NumberType | None = field(default=None, kw_only=True)
    """The type that y had before it was turned back into real numbers, unless that is float32."""

    @classmethod
    def of(
        cls,
        code: str,
        data: Tensors,
        form: Form = CHANNELS_FIRST,
        place_weights: Rearrange | None = None,
    ) -> Call:
        """A call that reads x, and w and b where the case has weights and a bias."""
        arrays = {"x": form.place(data.x)}
        if data.w is not None:
            arrays["w"] = place_weights(data.w) if place_weights else data.w
        if data.bias is not None:
            arrays["b"] = data.bias
        return cls(code, arrays, form, place_weights)

    def on(self, x: Array, memory: int) -> Self:
        """The same code with another input. `replace` takes longer than a small call does."""
        copy = object.__new__(type(self))
        for name in self.__dataclass_fields__:
            setattr(copy, name, getattr(self, name))
        copy.arrays, copy.memory = self.arrays | {"x": self.form.place(x)}, memory
        return copy

    def result(self, y: Array) -> Array:
        return (self.restore or self.form.restore)(y)

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal for calls that are the same code, whatever the size of x."""
        return (self.code,)

    def weights_restorer(self, w: Array) -> Rearrange:
        """The inverse of `place_weights`, found by placing the cells' own numbers."""
        numbers = np.arange(w.size).reshape(w.shape)
        placed = self.place_weights(numbers) if self.place_weights else numbers
        back = np.argsort(placed, axis=None)
        return lambda g: g.ravel()[back].reshape(w.shape) if g.shape == placed.shape else g


def suffixes_for(calls: Sequence[Call]) -> list[str]:
    """What tells one call's names from another's, where several share a model."""
    return [""] if len(calls) == 1 else [f"_{number}" for number in range(len(calls))]


def python_float(value: float) -> str:
    return repr(value) if isfinite(value) else f'float("{value}")'


def javascript_float(value: float) -> str:
    if isfinite(value):
        return repr(value).removesuffix(".0")
    return "NaN" if isnan(value) else "Infinity" if value > 0 else "-Infinity"


def arguments(*positional: object, **named: object) -> str:
    """An argument list from pieces of source. A named piece that is None is left out."""
    pairs = [f"{name}={value}" for name, value in named.items() if value is not None]
    return ", ".join([*map(str, positional), *pairs])
