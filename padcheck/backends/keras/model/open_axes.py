"""Keeps open, for a converter, the spatial axes that a model's input leaves open."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from padcheck.backends.model import Layers, ModelInput, ModelLayer, Shape

_MORE_CELLS = 64
"""Skip connections fit as they did, and every length that follows the input's changes."""


def grown(inputs: Sequence[ModelInput], shapes: Mapping[str, Shape]) -> dict[str, Shape]:
    """Larger on each open axis but the batch."""
    larger = dict(shapes)
    for name, axes in inputs:
        if axes is not None:
            pairs = enumerate(zip(axes, shapes[name], strict=True))
            larger[name] = tuple(n + _MORE_CELLS * (i > 0 and a == "") for i, (a, n) in pairs)
    return larger


def mark_open_axes(layers: Layers, larger: Layers) -> None:
    """A converter writes other ops where it doesn't know a length, such as auto_pad for pads."""
    own, others = _shapes_by_node(layers), _shapes_by_node(larger)

    def marked(layer: ModelLayer) -> ModelLayer:
        shape, layout = layer.keys["shape"], layer.keys["layout"]
        # A layer that is used several times has a shape for each use.
        uses = zip(own[layer.node], others.get(layer.node, []), strict=False)
        there = next((other for here, other in uses if here == shape), shape)
        axes = zip(shape, there, layout, strict=True)
        export = [n + (n != other and letter not in "NC") for n, other, letter in axes]
        keys = layer.keys if export == shape else layer.keys | {"export_shape": export}
        return layer._replace(keys=keys, before=layer.before and marked(layer.before))

    layers.read[:] = map(marked, layers.read)


def _shapes_by_node(layers: Layers) -> dict[str, list[list[int]]]:
    shapes: dict[str, list[list[int]]] = {}
    for layer in layers.read:
        shapes.setdefault(layer.node, []).append(layer.keys["shape"])
    return shapes
