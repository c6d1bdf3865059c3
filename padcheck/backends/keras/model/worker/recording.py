"""Records what a layer's own code calls."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import keras


@dataclass
class Called:
    operation: Any
    """A layer or an op. None stands for code that couldn't be traced."""
    args: Any
    kwargs: dict[str, Any]
    outputs: Any = None


class Recording(NamedTuple):
    inputs: list[Any]
    calls: list[Called]
    outputs: list[Any]
    error: str = ""


def is_symbolic(value: object) -> bool:
    return isinstance(value, keras.KerasTensor)


def tensors_in(nest: Any) -> list[Any]:
    leaves = keras.tree.flatten(nest)
    return [leaf for leaf in leaves if is_symbolic(leaf) or _is_computed(leaf)]


def _is_computed(value: object) -> bool:
    return keras.ops.is_tensor(value) and not isinstance(value, keras.Variable)


def record(layer: Any, args: Any, kwargs: dict[str, Any]) -> Recording:
    """The arguments have KerasTensors of fixed shapes.

    Code that keeps to Keras can be given those, and then every op shows. Any other is run on
    zeros, which shows only its layers.
    """
    if "training" in inspect.signature(layer.call).parameters and len(args) < 2:
        kwargs = {"training": False} | kwargs
    if not layer.built:
        with suppress(Exception):  # The same failure is met again below, and reported.
            layer(*args, **kwargs)
    inputs = list(filter(is_symbolic, keras.tree.flatten((args, kwargs))))
    symbolic = _recorded(layer.call, inputs, args, kwargs, outer=0)
    if not symbolic.error:
        return symbolic
    zeros = {id(x): keras.ops.zeros(x.shape, x.dtype) for x in inputs}
    args, kwargs = keras.tree.map_structure(lambda x: zeros.get(id(x), x), (args, kwargs))
    real = _recorded(layer, list(zeros.values()), args, kwargs, outer=1)
    if real.error and len(symbolic.calls) >= len(real.calls):
        return symbolic._replace(error=real.error)
    return _with_unseen_code(real)


def _recorded(
    function: Any, inputs: list[Any], args: Any, kwargs: dict[str, Any], outer: int
) -> Recording:
    """`outer` is how many layers' calls lie around the code to record."""
    with _watching(outer) as calls:
        try:
            return Recording(inputs, calls, tensors_in(function(*args, **kwargs)))
        except Exception as failure:
            return Recording(inputs, calls, [], _summary(failure))


def _summary(failure: Exception) -> str:
    """Keras wraps a message in lines about each layer that it passed, and sets it in bold."""
    text = str(failure).rpartition("\x1b[1m")[2].partition("\x1b[0m")[0]
    return f"{type(failure).__name__}: {text.strip().partition(chr(10))[0][:200]}"


@contextmanager
def _watching(outer: int) -> Iterator[list[Called]]:
    calls: list[Called] = []
    depth = 0

    def watched(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(operation: Any, /, *args: Any, **kwargs: Any) -> Any:
            nonlocal depth
            # Listed first, so that a call which fails is there to be judged. Its arguments are
            # copied, since code often goes on to change a list that it passed.
            called = Called(operation, *keras.tree.map_structure(lambda x: x, (args, kwargs)))
            if depth == outer:
                calls.append(called)
            depth += 1
            try:
                outputs = method(operation, *args, **kwargs)
            finally:
                depth -= 1
            called.outputs = tensors_in(outputs)
            return outputs

        return call

    layer_call, op_call = keras.Layer.__call__, keras.Operation.symbolic_call
    keras.Layer.__call__, keras.Operation.symbolic_call = watched(layer_call), watched(op_call)
    try:
        yield calls
    finally:
        keras.Layer.__call__, keras.Operation.symbolic_call = layer_call, op_call


def _with_unseen_code(run: Recording) -> Recording:
    """A tensor that no recorded call made comes from other code, taken to follow the last call."""
    calls: list[Called] = []
    known, latest = set(map(id, run.inputs)), run.inputs
    for called in [*run.calls, Called(None, run.outputs, {})]:
        needed = tensors_in((called.args, called.kwargs))
        if unseen := [tensor for tensor in needed if id(tensor) not in known]:
            calls.append(Called(None, latest, {}, unseen))
        latest = called.outputs or latest
        known |= set(map(id, [*unseen, *latest]))
        calls.append(called)
    return run._replace(calls=calls[:-1])
