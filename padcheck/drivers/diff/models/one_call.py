"""A pasted call as a model of one layer, to hold against a model that was exported from it."""

from __future__ import annotations

from collections.abc import Mapping

from padcheck.backends.backend import DEFAULT_OPSET
from padcheck.backends.model import Layers, Model, ModelInput, Shape, Value
from padcheck.backends.readers import name_of_call
from padcheck.backends.registry import one_for_each_framework
from padcheck.core.errors import BadInput
from padcheck.drivers.diff.calls.pasted import read_on


class OneCall(Model):
    def __init__(self, text: str, filter: Shape | None) -> None:
        self.text, self.beside = text, {"filter": filter} if filter else {}
        self.inputs = [ModelInput("x", None)]

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        shape, layers = shapes["x"], Layers()
        if not 3 <= len(shape) <= 5:
            raise BadInput("--shape: beside a model, a call takes N, C and 1 to 3 spatial axes")
        try:
            case = read_on(self.text, shape, f"NC{'DHW'[2 - len(shape) :]}", self.beside)
        except BadInput as error:
            raise BadInput(f"{self.text}: {error}") from None
        assert case.call is not None
        backends = {each.framework: each.name for each in one_for_each_framework(DEFAULT_OPSET)}
        self.backend, name = backends[case.call.framework], name_of_call(self.text)
        value = layers.enter("x", Value(case.shape))
        for step in case.chain:
            keys = step.file_keys() | {"shape": list(step.shape), "layout": step.layout}
            output = Value(layers.add(name, keys))
            value = layers.follow(name, name, "window", [value], output, keys=keys)
        return layers
