"""Turns the config of a model, from Keras 2 or 3, into a graph."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from padcheck.backends.keras.model.nodes import (
    Graph,
    Key,
    Kind,
    Node,
    Ref,
    axes_of,
    decoded,
    leaves,
)
from padcheck.backends.keras.model.tf_layers import as_tensorflow_call
from padcheck.backends.keras.model.unknown import is_known_op
from padcheck.backends.model import DEEPEST_NESTING, MOST_NODES, Malformed

Entry = dict[str, Any]
"""What Keras saves of a layer: its `class_name`, its `config` and more."""

_PACKAGES = ("keras", "tf_keras", "tensorflow")
_MODELS = ("Functional", "Model", "Sequential", "Pipeline")
_WRAPPERS = ("TimeDistributed", "SpectralNormalization")
_OF_THE_WEIGHTS = ("_initializer", "_regularizer", "_constraint")
_SEQUENCE_INPUT: Key = ("", -1)


def node_of(entry: Entry, depth: int = 0) -> Node:
    """The layer before it is called."""
    if depth > DEEPEST_NESTING:
        raise Malformed(f"its models nest past the limit of {DEEPEST_NESTING}")
    op, config = str(entry["class_name"]), entry.get("config", {})
    if isinstance(config, list):  # A Sequential before Keras 2.2.3.
        config = {"layers": config}
    name = str(config.get("name") or entry.get("name") or op)
    node = Node(name, op, _kind_of(entry, config), {}, handle=entry.get("handle"))
    node.built_for = axes_of(decoded((entry.get("build_config") or {}).get("input_shape")))
    is_keras = node.kind != "custom"
    if {"layers", "input_layers", "output_layers"} <= config.keys():
        node.graph = _functional(config, depth + 1)
    elif is_keras and op in _MODELS and "layers" in config:
        node.graph = _in_sequence(config["layers"], depth + 1)
        node.built_for = node.built_for or axes_of(decoded(config.get("build_input_shape")))
    elif is_keras and op in _WRAPPERS:
        node.graph = _in_sequence([config["layer"]], depth + 1)
    else:
        kept = {key: value for key, value in config.items() if not key.endswith(_OF_THE_WEIGHTS)}
        node.config = decoded(kept)
    if node.graph and op not in (*_MODELS, *_WRAPPERS):
        node.kind = "custom"
    elif node.graph and is_keras:
        node.kind = "layer"
    return node


def _kind_of(entry: Entry, config: dict[str, Any]) -> Kind:
    """An HDF5 file names no modules, so there an unknown op counts as an unknown layer."""
    if "module" not in entry:
        is_keras_3 = any("args" in call for call in entry.get("inbound_nodes", []))
        is_op = is_keras_3 and "trainable" not in config and is_known_op(str(entry["class_name"]))
        return "op" if is_op else "layer"
    package, *folders = str(entry["module"]).split(".")
    if package not in _PACKAGES:
        return "custom"
    return "op" if "ops" in folders else "layer"


def _in_sequence(entries: list[Entry], depth: int) -> Graph:
    nodes, last = {}, _SEQUENCE_INPUT
    for number, entry in enumerate(entries):
        node = node_of(entry, depth)
        node.args = [Ref(last, None, node.built_for)]
        last = (node.name, number)
        nodes[last] = node
    return _linked([_SEQUENCE_INPUT], nodes, [Ref(last, None)])


def _functional(config: dict[str, Any], depth: int) -> Graph:
    entries = {str(entry["name"]): entry for entry in config["layers"]}
    layers = {name: node_of(entry, depth) for name, entry in entries.items()}
    saved = {name: entry.get("inbound_nodes", []) for name, entry in entries.items()}
    if sum(map(len, saved.values())) > MOST_NODES:
        raise Malformed(f"it has more than the limit of {MOST_NODES:,} nodes")
    calls = {name: [_arguments(call) for call in each] for name, each in saved.items()}
    inputs = [ref.key for ref in leaves(_with_refs(config["input_layers"]), Ref)]
    outputs: list[Ref] = leaves(_with_refs(config["output_layers"]), Ref)
    # A nested model's own graph counts as its first call, though that isn't saved. Keras 2
    # counts it everywhere, and Keras 3 only among the outputs.
    first_calls = dict.fromkeys(layers, 0)
    if any(isinstance(call, list) for each in saved.values() for call in each):
        used = {ref.key for ref in leaves([calls, outputs], Ref)}
        first_calls |= {name: 1 for name in layers if layers[name].graph and (name, 0) not in used}
    else:
        outputs = [_without_first_call(ref, entries) for ref in outputs]
    nodes = {key: replace(layers[key[0]], outputs={}) for key in inputs}
    for name, layer in layers.items():
        for number, (args, kwargs) in enumerate(calls[name], first_calls[name]):
            nodes[name, number] = _called(layer, args, kwargs, is_shared=len(calls[name]) > 1)
    return _linked(inputs, _in_order(nodes), outputs)


def _without_first_call(ref: Ref, entries: dict[str, Entry]) -> Ref:
    name, number = ref.key
    is_functional = "input_layers" in entries[name]["config"]
    return replace(ref, key=(name, max(number - 1, 0))) if is_functional else ref


def _called(layer: Node, args: list[Any], kwargs: dict[str, Any], is_shared: bool) -> Node:
    first = args[0] if args else None
    if isinstance(first, Ref) and first.axes is None and not is_shared:
        args = [replace(first, axes=layer.built_for), *args[1:]]
    node = replace(layer, args=args, kwargs=kwargs, outputs={})
    if isinstance(first, Ref) and node.built_for is None:
        node.built_for = first.axes
    return as_tensorflow_call(node)


def _arguments(call: Any) -> tuple[list[Any], dict[str, Any]]:
    if isinstance(call, dict) and "args" in call:
        return list(decoded(call["args"])), dict(decoded(call.get("kwargs", {})))
    # Keras 2 saves the first argument, and repeats the others with each of its tensors.
    call = decoded(call)
    first = _with_refs(call)
    if isinstance(first, list) and len(first) == 1 and not _is_tensor(call):
        (first,) = first
    kwargs: Any = next((each[3] for each in _tensors_in(call) if len(each) == 4), {})
    return [first], dict(_with_refs(kwargs))


def _is_tensor(saved: Any) -> bool:
    """A layer's name, its call and its output, and perhaps keywords."""
    is_short = isinstance(saved, list) and len(saved) in (3, 4)
    return is_short and isinstance(saved[0], str) and isinstance(saved[1], int)


def _tensors_in(saved: Any) -> Iterator[list[Any]]:
    if _is_tensor(saved):
        yield saved
    elif isinstance(saved, list | dict):
        for entry in saved.values() if isinstance(saved, dict) else saved:
            yield from _tensors_in(entry)


def _with_refs(saved: Any) -> Any:
    if _is_tensor(saved):
        name, call, place = saved[:3]
        return place if name == "_CONSTANT_VALUE" else Ref((name, call), int(place))
    if isinstance(saved, dict) and saved.get("class_name") == "__tuple__":
        return _with_refs(decoded(saved))
    if isinstance(saved, dict):
        return {key: _with_refs(entry) for key, entry in saved.items()}
    return [_with_refs(entry) for entry in saved] if isinstance(saved, list) else saved


def _in_order(nodes: dict[Key, Node]) -> dict[Key, Node]:
    """The saved order, unless a shared layer is called again on a later layer's result."""
    reads = {key: [ref.key for ref in node.refs] for key, node in nodes.items()}
    if missing := [key for each in reads.values() for key in each if key not in nodes]:
        raise Malformed(f"it is damaged: a layer reads {missing[0][0]}, which it doesn't have")
    places = {key: place for place, key in enumerate(nodes)}
    if all(places[earlier] < places[key] for key in nodes for earlier in reads[key]):
        return nodes
    try:
        return {key: nodes[key] for key in TopologicalSorter(reads).static_order()}
    except CycleError:
        raise Malformed("it is damaged: its layers read one another in a circle") from None


def _linked(inputs: list[Key], nodes: dict[Key, Node], outputs: list[Ref]) -> Graph:
    """Keras records a tensor's shape with the layers that read it."""
    for ref in [*[ref for node in nodes.values() for ref in node.refs], *outputs]:
        if ref.key != _SEQUENCE_INPUT:
            known, place = nodes[ref.key].outputs, ref.place or 0
            known[place] = known.get(place) if ref.axes is None else ref.axes
    return Graph(inputs, nodes, outputs)
