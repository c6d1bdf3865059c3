"""What a framework provides so that its live models can be read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from padcheck.backends.model import Model

Ask = Callable[[Any], Any]
"""Sends a JSON value to the worker's `answer`, and returns its reply. Raises BadInput."""


class LiveFramework(NamedTuple):
    base: str
    """The class that its models derive from, with the module that defines it."""
    worker: str
    """A module that only the worker imports. It has `answer(model, request)`, which gives JSON."""
    read: Callable[[Ask], Model]
    reduce: Callable[[Any], Any] = lambda part: NotImplemented
    """Pickles those parts of a model that don't survive their own way, as `reducer_override`."""
