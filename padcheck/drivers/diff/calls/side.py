"""What a diff needs of a call and of a function alike."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from padcheck.backends.backend import DEFAULT_OPSET, Backend
from padcheck.backends.registry import backend_from, backend_names
from padcheck.core.case import Case
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array
from padcheck.core.layout import shape_in_layout
from padcheck.drivers.diff.calls.images import Shape
from padcheck.drivers.identify.views import Normalisation
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.worker import CannotStart


class NoResult(Exception):
    """The message says why, in words that follow the side's name."""


class Departure(NamedTuple):
    """How a side's result departs from what its case means."""

    causes: tuple[str, ...]
    sentence: str
    """It follows the side's name."""


class Workers(ExitStack):
    """One for each framework, started when it is first needed."""

    def __init__(self, timeout: float) -> None:
        super().__init__()
        self.timeout = timeout
        self._by_framework: dict[str, Session] = {}

    def of(self, framework: str) -> Session:
        """On the first of its backends that is installed. Raises BadInput."""
        if framework not in self._by_framework:
            session = self.enter_context(Session(_installed(framework), self.timeout))
            try:
                session.start()
            except CannotStart as failure:
                raise BadInput(f"{session.backend.name} can't start: {failure}") from None
            self._by_framework[framework] = session
        return self._by_framework[framework]


def _installed(framework: str) -> Backend:
    remedies = []
    for name in backend_names():
        backend = backend_from(name, DEFAULT_OPSET)
        if backend.framework == framework and not backend.shapes_only:
            if not (remedy := backend.missing()):
                return backend
            remedies.append(remedy)
    raise BadInput(f"{framework} isn't installed; {remedies[0]}")


class Runnable(ABC):
    """One side, on an image of one shape."""

    x_shape: Shape
    """Channels-first."""
    layout: str
    """In which it takes the image."""
    dtype: str
    """The one that was asked for."""

    @abstractmethod
    def run(self, x: Array) -> Array:
        """Both are channels-first. Raises NoResult."""

    @abstractmethod
    def at(self, x_shape: Shape) -> Runnable:
        """The same code, on an image of another size. Raises NoResult."""

    def measured(self) -> Runnable:
        """The same side, with all that is known of it found at its own size."""
        return self

    @property
    @abstractmethod
    def case(self) -> Case | None:
        """What it computes, by its docs or by measurement, if that is known."""

    @property
    def like(self) -> Case | None:
        """A case that rounds as this side does, and is quick to come by."""
        return self.case

    @property
    def is_just_like(self) -> bool:
        """Whether `like` is the very case, and not one that was found at another size."""
        return True

    @property
    def normalisation(self) -> Normalisation | None:
        """What it does to the result of its case."""
        return None

    @property
    @abstractmethod
    def works_in_bytes(self) -> bool:
        """Whether it takes or gives only whole numbers."""

    @property
    def moves_channels(self) -> bool:
        """Whether it returns the channels at the other end."""
        return False

    def returned_shape(self, y: Array) -> Shape:
        """Of one of its results, as it gave that."""
        return shape_in_layout(y.shape, self.layout)

    @abstractmethod
    def departure(self, x: Array, y: Array) -> Departure | None:
        """`y` is what it gave for `x`."""

    @abstractmethod
    def frameworks(self) -> Sequence[str]:
        """Those in which a call could take its place."""

    @abstractmethod
    def inputs(self) -> str:
        """What it was given, and what ran it."""

    @abstractmethod
    def settings(self) -> str:
        """What it computes, in words."""

    def restate_like(self, other: Case) -> None:  # noqa: B027  # A call's case is what it says.
        """Where several cases account for it, takes the one with the other's steps."""

    def doubt(self) -> str:
        """Why padcheck's images don't suit it, if they don't, in words that follow its name."""
        return ""

    def notes(self) -> Sequence[str]:
        """Sentences about how it ran."""
        return ()


def settings_of(case: Case) -> str:
    return ", then ".join(f"{step.op} with {step.settings_text()}" for step in case.chain)
