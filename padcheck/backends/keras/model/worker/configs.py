"""Writes a live model, or what a layer called, as the config that Keras would save of it."""

from __future__ import annotations

import inspect
from collections import Counter
from math import prod
from typing import Any

import keras

from padcheck.backends.keras.model.worker.recording import (
    Called,
    Recording,
    is_symbolic,
    record,
    tensors_in,
)

Entry = dict[str, Any]

_MOST_CELLS = 256
_TRACED = ("Lambda", "Pipeline")
_FUNCTIONAL = "keras.src.models.functional"
_calls: list[Called] = []
"""By handle. Each has KerasTensors where the parent will say the shapes."""


def answer(model: Any, request: dict[str, Any] | None) -> Entry:
    """With no request, the whole model. Otherwise what one of its layers calls at given shapes."""
    if request is None:
        arguments = _arguments_of(model)
        inputs = [
            ("_".join(map(str, path)), tensor.shape or None)
            for name, nest in arguments.items()
            for path, tensor in keras.tree.flatten_with_path({name: nest})
        ]
        return {"model": _entry(Called(model, list(arguments.values()), {})), "inputs": inputs}
    called, shapes = _calls[request["handle"]], iter(request["shapes"])

    def resized(value: Any) -> Any:
        return keras.KerasTensor(next(shapes), value.dtype) if is_symbolic(value) else value

    leaves = list(map(resized, keras.tree.flatten((called.args, called.kwargs))))
    recording = record(
        called.operation, *keras.tree.pack_sequence_as((called.args, called.kwargs), leaves)
    )
    model = {"class_name": "Functional", "config": _config_of(recording)}
    return {"model": model, "error": recording.error}


def _arguments_of(layer: Any) -> dict[str, Any]:
    """Those that its call needs, with the shapes that it was built for, if it has been."""
    built = getattr(layer, "_build_shapes_dict", None) or {}
    arguments = {}
    for name, parameter in inspect.signature(layer.call).parameters.items():
        is_needed = parameter.default is parameter.empty and parameter.kind < parameter.KEYWORD_ONLY
        if is_needed and name != "training":
            shapes = built.get(f"{name}_shape", ())
            arguments[name] = keras.tree.map_shape_structure(_of_any_batch, shapes)
    return arguments


def _of_any_batch(shape: tuple[int | None, ...]) -> Any:
    return keras.KerasTensor((None, *shape[1:]) if shape else ())


def _entry(called: Called) -> Entry:
    layer = called.operation
    if layer is None:
        return {"module": None, "class_name": "UnseenCode", "config": {"name": "call"}}
    kind = type(layer)
    entry: Entry = {"module": kind.__module__, "class_name": kind.__name__}
    if not isinstance(layer, keras.Layer):
        return entry | _settings(layer)
    # A subclass that only changes how a model trains keeps its graph.
    home = kind.call.__module__
    config: Entry
    if home in (_FUNCTIONAL, keras.Sequential.__module__):
        entry = {"module": home, "class_name": "Functional"}
        graph = layer if home == _FUNCTIONAL else layer._functional
        if graph is None:
            entry["class_name"] = "Sequential"
            config = {"layers": list(map(_held, layer._layers))}
        else:
            config = _config_of(_graph_of(graph))
    elif kind in (keras.layers.TimeDistributed, keras.layers.SpectralNormalization):
        config = {"layer": _held(layer.layer)}
    elif kind.__module__.startswith("keras.src.layers.") and kind.__name__ not in _TRACED:
        entry |= _settings(layer)
        config = entry["config"]
    else:
        entry["module"], config = None, {}
    _calls.append(called)
    built = _encoded(layer.get_build_config(), {})
    entry |= {"config": config | {"name": layer.name}, "build_config": built}
    return entry | {"handle": len(_calls) - 1}


def _settings(operation: Any) -> Entry:
    try:
        return {"config": _encoded(operation.get_config(), {})}
    except (NotImplementedError, TypeError, ValueError):  # It holds something that can't be saved.
        return {"module": None, "config": {}}


def _held(layer: Any) -> Entry:
    return _entry(Called(layer, [keras.KerasTensor(())], {}))


def _graph_of(model: Any) -> Recording:
    by_depth = model._nodes_by_depth
    calls = [
        Called(node.operation, node.arguments.args, node.arguments.kwargs, node.output_tensors)
        for depth in sorted(by_depth, reverse=True)
        for node in by_depth[depth]
        if node.operation and not node.is_input
    ]
    return Recording(model.inputs, calls, model.outputs)


def _config_of(recording: Recording) -> Entry:
    """Each call is a layer of its own here, so no layer is shared."""
    made: dict[int, list[Any]] = {}
    layers, ops = list[Entry](), Counter[str]()
    for tensor in recording.inputs:
        made[id(tensor)] = [str(len(layers)), 0, 0]
        config = {"name": _input_name(tensor), "batch_shape": _shape(tensor)}
        layers.append({"class_name": "InputLayer", "config": config, "name": str(len(layers))})
    for called in recording.calls:
        call = _encoded({"args": called.args, "kwargs": called.kwargs}, made)
        entry = _entry(_with_stand_ins(called, made))
        if called.operation and not isinstance(called.operation, keras.Layer):
            entry["config"]["name"] = _steady_name(called.operation.name, ops)
        for place, tensor in enumerate(tensors_in(called.outputs)):
            made[id(tensor)] = [str(len(layers)), 0, place]
        layers.append(entry | {"name": str(len(layers)), "inbound_nodes": [call]})
    inputs = [[str(number), 0, 0] for number in range(len(recording.inputs))]
    outputs = _encoded(list(recording.outputs), made)
    return {"layers": layers, "input_layers": inputs, "output_layers": outputs}


def _input_name(tensor: Any) -> str:
    history = getattr(tensor, "_keras_history", None)
    return str(history.operation.name) if history and history.operation else "input"


def _with_stand_ins(called: Called, made: dict[int, list[Any]]) -> Called:
    """A KerasTensor for each tensor that the parent follows. Constants stay as they are."""

    def stand_in(value: Any) -> Any:
        if id(value) not in made:
            return value
        return keras.KerasTensor((), keras.backend.standardize_dtype(value.dtype))

    return Called(
        called.operation, *keras.tree.map_structure(stand_in, (called.args, called.kwargs))
    )


def _steady_name(name: str, earlier: Counter[str]) -> str:
    """Keras numbers ops through the whole process, so each trace would give other names."""
    stem, _, number = name.rpartition("_")
    stem = stem if number.isdigit() else name
    earlier[stem] += 1
    return stem if earlier[stem] == 1 else f"{stem}_{earlier[stem] - 1}"


def _shape(tensor: Any) -> list[int | None]:
    return [None if length is None else int(length) for length in tensor.shape]


def _encoded(value: Any, made: dict[int, list[Any]]) -> Any:
    """`made` has, by a tensor's id, the layer, call and output that it comes from."""
    if id(value) in made:
        config = {"shape": _shape(value), "keras_history": made[id(value)]}
        return {"class_name": "__keras_tensor__", "config": config}
    if isinstance(value, int | float | str | None):
        return value
    if isinstance(value, dict):
        return {str(key): _encoded(entry, made) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_encoded(entry, made) for entry in value]
    if isinstance(value, slice):
        return _encoded({"start": value.start, "stop": value.stop, "step": value.step}, made)
    if value is ...:
        return {"class_name": "__ellipsis__"}
    if not hasattr(value, "dtype") or None in _shape(value):
        return {"class_name": type(value).__name__}
    shape = list(map(int, value.shape))
    if isinstance(value, keras.Variable | keras.KerasTensor) or prod(shape) > _MOST_CELLS:
        return {"class_name": "__weights__", "config": {"shape": shape}}
    cells = keras.ops.convert_to_numpy(value).tolist()
    return {"class_name": "__numpy__", "config": {"value": cells}}
