"""Caffe nets, in `layer` or the older `layers` blocks."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from padcheck.backends.caffe.model.prototxt import Message, parse
from padcheck.backends.caffe.model.walk import CONVOLUTIONS, Walk, kind_of, name_of
from padcheck.backends.model import (
    MOST_NODES,
    Layers,
    Malformed,
    Model,
    ModelInput,
    Shape,
    model_text_of,
)
from padcheck.backends.onnx.model.formats import read_protobuf_text
from padcheck.core.text import counted

_SOURCES = {
    *("input", "data", "imagedata", "hdf5data", "memorydata", "windowdata", "dummydata"),
    *("videodata", "denseimagedata", "imagesegdata"),
}


def _in_test_phase(layer: Message) -> bool:
    """A training file has both phases' layers, and the test phase is the one that is deployed."""
    included = [rule.text("phase", "TEST") for rule in layer.children("include")]
    excluded = [rule.text("phase") for rule in layer.children("exclude")]
    return "TEST" in (included or ["TEST"]) and "TEST" not in excluded


class CaffeModel(Model):
    backend = "caffe"

    def __init__(self, net: Message) -> None:
        self.net = net.children("layer") + net.children("layers")
        if not self.net:
            raise Malformed("it has no layer blocks, so it isn't a Caffe net")
        if len(self.net) > MOST_NODES:
            raise Malformed(f"it has more than the limit of {MOST_NODES:,} layers")
        if not all(layer.text("type") for layer in self.net):
            raise Malformed("a layer has no type; if the net is from 2013, upgrade it with Caffe")
        try:
            self.inputs = _net_inputs(net)
            for layer in filter(_in_test_phase, self.net):
                self.inputs += _layer_inputs(layer) if kind_of(layer) in _SOURCES else []
        except ValueError:
            raise Malformed("an input's size isn't a whole number") from None

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        walk = Walk(shapes)
        for layer in self.net:
            if (kind := kind_of(layer)) in _SOURCES:
                continue
            if _in_test_phase(layer):
                walk.visit(layer)
            elif kind in CONVOLUTIONS or "pool" in kind:
                walk.layers.unread.append((name_of(layer), "it runs only in training"))
        return walk.layers


def _net_inputs(net: Message) -> list[ModelInput]:
    names, sizes = net.texts("input"), net.integers("input_dim")
    rank, left_over = divmod(len(sizes), len(names) or 1)  # C3D's have five axes.
    if left_over:
        raise Malformed(f"its inputs can't share {counted(len(sizes), 'input_dim line')} evenly")
    shapes = [tuple(shape.integers("dim")) for shape in net.children("input_shape")]
    shapes = shapes or [tuple(sizes[at : at + rank]) for at in range(0, len(sizes), rank or 1)]
    return [
        ModelInput(name, shapes[place] if place < len(shapes) else None)
        for place, name in enumerate(names)
    ]


def _layer_inputs(layer: Message) -> list[ModelInput]:
    tops = layer.texts("top")
    given = layer.child("input_param", "dummy_data_param").children("shape")
    if shapes := [tuple(shape.integers("dim")) for shape in given]:
        return list(map(ModelInput, tops, shapes * len(tops) if len(shapes) == 1 else shapes))
    if memory := layer.child("memory_data_param"):
        shape = tuple(
            memory.integer(key, 1) for key in ("batch_size", "channels", "height", "width")
        )
        return [ModelInput(top, shape) for top in tops[:1]]
    # A data layer's shape is in its database. Its later tops are labels.
    return [ModelInput(top, None) for top in (tops if kind_of(layer) == "input" else tops[:1])]


def from_file(path: Path) -> Model:
    net = parse(model_text_of(path))
    # onnx.save writes protobuf text under this suffix too.
    return read_protobuf_text(path) if "graph" in net else CaffeModel(net)
