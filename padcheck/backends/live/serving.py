"""The worker's side: finds the model that a user's object stands for, and answers about it."""

from __future__ import annotations

import inspect
import json
from importlib import import_module
from typing import Any

import numpy as np


class Server:
    def __init__(self, workers: dict[str, str]) -> None:
        """`workers` has, by the class that a framework's models derive from, its module."""
        self._workers = workers
        self._model: object = None

    def open(self, named: object) -> object:
        """`named` is a model, or a class or function that makes one."""
        is_a_maker = callable(named) and not self._base_of(type(named))
        if is_a_maker and (needed := _needed_arguments(named)):
            is_a_class = isinstance(named, type) and bool(self._base_of(named))
            return _encoded({"needs": needed, "is_a_class": is_a_class})
        self._model = named() if is_a_maker and callable(named) else named
        kind = type(self._model)
        return _encoded({"base": self._base_of(kind), "type": kind.__name__, "made": is_a_maker})

    def answer(self, request: Any) -> object:
        worker = import_module(self._workers[self._base_of(type(self._model))])
        return _encoded(worker.answer(self._model, json.loads(request.tobytes())))

    def _base_of(self, kind: type) -> str:
        """Names are compared, since asking with isinstance would import every framework."""
        ancestors = {f"{each.__module__}.{each.__qualname__}" for each in kind.__mro__}
        return next((base for base in self._workers if base in ancestors), "")


def _needed_arguments(function: Any) -> list[str]:
    """A function of only *args is taken for a wrapper around one that needs some."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # A built-in function may not say.
        return ["x"]
    if parameters and parameters[0].kind == parameters[0].VAR_POSITIONAL:
        return [] if isinstance(function, type) else [f"*{parameters[0].name}"]
    named = [
        each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    return [each.name for each in named if each.default is each.empty]


def _encoded(reply: object) -> object:
    """A worker's results are arrays."""
    return np.frombuffer(json.dumps(reply).encode(), np.uint8)
