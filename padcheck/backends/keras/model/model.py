"""A Keras model, from the config that Keras saves of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from padcheck.backends.keras.model.graph import Entry, node_of
from padcheck.backends.keras.model.nodes import Axes, Node, axes_of
from padcheck.backends.keras.model.open_axes import grown, mark_open_axes
from padcheck.backends.keras.model.walk import Tracer, Walk
from padcheck.backends.model import OP_FAILURES, Layers, Malformed, Model, ModelInput, Shape


class KerasModel(Model):
    channels_last = True
    backend = "keras-tensorflow"

    def __init__(
        self, model: Node, inputs: list[ModelInput], release: str = "", trace: Tracer | None = None
    ) -> None:
        self.model, self.inputs, self.release, self.trace = model, inputs, release, trace

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        layers = self._walk(shapes)
        if (larger := grown(self.inputs, shapes)) != shapes:
            mark_open_axes(layers, self._walk(larger))
        return layers

    def _walk(self, shapes: Mapping[str, Shape]) -> Layers:
        inputs = {each.name: shapes[each.name] for each in self.inputs}
        with understanding():
            return Walk(self.release, self.trace).run(self.model, inputs)


@contextmanager
def understanding() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise Malformed("its config nests too deeply") from None
    except OP_FAILURES:
        raise Malformed("its config isn't that of a Keras model, or is damaged") from None


def model_from(entry: Entry, release: str) -> KerasModel:
    with understanding():
        model = node_of(entry)
        if model.graph is None:
            raise Malformed(
                f"it is a subclassed model, {model.op}, whose layers only its code knows; give "
                "the live model, as FILE.py:NAME"
            )
        return KerasModel(model, inputs_of(model), release)


def inputs_of(model: Node) -> list[ModelInput]:
    """Of a Functional or Sequential model."""
    assert model.graph is not None
    nodes, keys = model.graph.nodes, model.graph.inputs
    if all(key in nodes for key in keys):
        return [model_input(nodes[key].name, _declared(nodes[key])) for key in keys]
    first = next(iter(nodes.values()), model)
    if first is not model and first.graph and first.op != "TimeDistributed":
        return inputs_of(first)
    name = first.name if first.op == "InputLayer" else "input"
    return [model_input(name, _declared(first) or model.built_for)]


def _declared(layer: Node) -> Axes | None:
    return axes_of(layer.config.get("batch_shape") or layer.config.get("batch_input_shape"))


def model_input(name: str, axes: Axes | None) -> ModelInput:
    return ModelInput(name, None if axes is None else tuple(length or "" for length in axes))
