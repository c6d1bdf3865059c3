"""Copies a live Keras model to its worker.

Keras's own pickle saves the model and builds it again from its config. That fails for a class
that isn't registered, and loses what a Lambda refers to, so the layers go as plain objects.
"""

from __future__ import annotations

import re
from typing import Any

_SAVEABLE = "keras.src.saving.keras_saveable.KerasSaveable"
_TRACKING = "keras.src.utils.tracking"
_OF_TRAINING = re.compile(r"(train|test|predict)_function|history|optimizer|_compile\w*")
"""The attributes that only training needs. Some can't be pickled."""
_OF_CHECKPOINTS = "_self_"
"""TensorFlow's lists of the same, which it makes again when it needs them."""
_LINKS = ("_inbound_nodes", "_outbound_nodes")
"""A model lists its nodes too, and following these would recurse as deep as the model is."""


def reduce_keras(part: Any) -> Any:
    """As a pickler's `reducer_override`."""
    kind = type(part)
    if kind.__module__ == _TRACKING and isinstance(part, list | dict | set):
        return _untracked(part)
    if all(f"{each.__module__}.{each.__qualname__}" != _SAVEABLE for each in kind.__mro__):
        return NotImplemented
    state = {
        name: None if _OF_TRAINING.fullmatch(name) else value
        for name, value in vars(part).items()
        if not name.startswith(_OF_CHECKPOINTS)
    }
    state |= {name: [] for name in _LINKS if name in state}
    return object.__new__, (kind,), state, None, None, _fill


def _untracked(part: list[Any] | dict[Any, Any] | set[Any]) -> Any:
    """Keras's containers can't be filled before they have their tracker."""
    if isinstance(part, list):
        return list, (), None, iter(part)
    if isinstance(part, dict):
        return dict, (), None, None, iter(part.items())
    return set, (list(part),)


def _fill(part: object, state: dict[str, Any]) -> None:
    vars(part).update(state)
