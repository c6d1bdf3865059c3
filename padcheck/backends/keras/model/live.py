"""A live Keras model, which a worker describes as a config and traces on request."""

from __future__ import annotations

from functools import cache

from padcheck.backends.keras.model.graph import node_of
from padcheck.backends.keras.model.model import KerasModel, inputs_of, model_input
from padcheck.backends.keras.model.nodes import axes_of
from padcheck.backends.keras.model.walk import Traced
from padcheck.backends.live.framework import Ask
from padcheck.backends.model import Model, Shape


def live_model(ask: Ask) -> Model:
    @cache
    def trace(handle: int, shapes: tuple[Shape, ...]) -> Traced:
        reply = ask({"handle": handle, "shapes": shapes})
        graph = node_of(reply["model"]).graph
        assert graph is not None
        return Traced(graph, reply["error"])

    reply = ask(None)
    model = node_of(reply["model"])
    if model.graph:
        return KerasModel(model, inputs_of(model), trace=trace)
    inputs = [model_input(name, axes_of(axes)) for name, axes in reply["inputs"]]
    return KerasModel(model, inputs, trace=trace)
