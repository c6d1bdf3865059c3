"""The input shapes at which two models are compared. Each gets them in its own layout."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from math import prod

from padcheck.backends.model import Model, ModelInput, Shape
from padcheck.core.errors import BadInput
from padcheck.core.text import counted, quoted, shape_text
from padcheck.drivers.audit.inputs import (
    Shapes,
    fixed_shapes,
    given_shapes,
    images_of,
    parse_sizes,
    spatial_axes,
)

NEARBY_SIZES = 4
"""Enough to leave each remainder after two halvings."""


def shapes_for_both(
    a: Model, b: Model, texts: Sequence[str], sizes: range | None
) -> tuple[Shapes, Shapes]:
    """`texts` are as --shape takes them. One without a name is for each model's main input."""
    models = {"A": a, "B": b}
    named = {side: _named_shapes(model, texts) for side, model in models.items()}
    for name in (text.rpartition("=")[0] for text in texts if "=" in text):
        if not any(name in shapes for shapes in named.values()):
            known = [each.name for model in models.values() for each in model.inputs]
            raise BadInput(
                f"--shape: neither model has an input {quoted(name)}; use {', '.join(known)}"
            )
    unnamed = [text for text in texts if "=" not in text]
    shared = given_shapes([ModelInput("the input", None)], unnamed).get("the input")
    shared = shared or _shape_from_either(models, named, sizes)
    found = []
    for side, model in models.items():
        shapes = named[side]
        try:
            if (main := main_input(model)) and main.name not in shapes:
                shapes = _best_fit(model, main, shared, shapes, sizes)
            found.append(fixed_shapes(model, shapes, sizes))
        except BadInput as error:
            raise BadInput(*[f"{side}: {problem}" for problem in error.problems]) from None
    if unnamed:
        mains = zip(map(main_input, (a, b)), found, strict=True)
        _require_taken(shared, [its[main.name] for main, its in mains if main])
    return found[0], found[1]


def _require_taken(given: Shape, taken: Sequence[Shape]) -> None:
    """Each model keeps its own channels, so a slip in those would otherwise pass unseen."""
    if taken and all(prod(each) != prod(given) for each in taken):
        fitting = " or ".join(dict.fromkeys(map(shape_text, taken)))
        raise BadInput(f"--shape: neither model takes {shape_text(given)}; use {fitting}")


def nearby_sizes(models: Sequence[Model], shapes: Sequence[Shapes]) -> range | None:
    """None where --sizes would be refused."""
    try:
        images = [images_of(model, its) for model, its in zip(models, shapes, strict=True)]
        own = shapes[0][images[0].names[0]][images[0].axes[0]]
        sizes = parse_sizes(f"{own}..{own + NEARBY_SIZES - 1}")
        for each, its in zip(images, shapes, strict=True):
            each.at(its, sizes[-1])
    except BadInput:
        return None
    return sizes


def main_input(model: Model) -> ModelInput | None:
    images = [each for each in model.inputs if each.axes is None or len(each.axes) > 2]
    return next(iter(images or model.inputs), None)


def _named_shapes(model: Model, texts: Sequence[str]) -> Shapes:
    names = {each.name for each in model.inputs}
    return given_shapes(model.inputs, [text for text in texts if text.rpartition("=")[0] in names])


def _shape_from_either(
    models: dict[str, Model], named: dict[str, Shapes], sizes: range | None
) -> Shape:
    """One that was given by name comes first, then one that a file fixes, then --sizes."""
    mains = {side: main for side, model in models.items() if (main := main_input(model))}
    for side, main in mains.items():
        if main.name in named[side]:
            return named[side][main.name]
    for filling in dict.fromkeys([None, sizes]):
        for side, main in mains.items():
            with suppress(BadInput):
                return fixed_shapes(models[side], named[side], filling)[main.name]
    raise BadInput("neither model fixes the size of its inputs; add, say, --shape 1x3x224x224")


def _best_fit(
    model: Model, main: ModelInput, shape: Shape, others: Shapes, sizes: range | None
) -> Shapes:
    """Where the model declares too little to choose a layout, it takes one that it can run on."""
    options = [others | {main.name: each} for each in _arrangements(model, main, shape)]
    for option in options if options[1:] else []:
        with suppress(BadInput):
            layers = model.layers(fixed_shapes(model, option, sizes))
            if layers.read and not layers.stops:
                return option
    return options[0]


def _arrangements(model: Model, main: ModelInput, shape: Shape) -> list[Shape]:
    """Those that fit the most of what the model declares, the likeliest first."""
    options = [shape]
    if len(shape) > 2:
        batch, *rest = shape
        options += [(batch, *rest[1:], rest[0]), (batch, rest[-1], *rest[:-1])]
    if (axes := main.axes) is not None and len(axes) != len(shape):
        long = [cells for cells in shape if cells > 1]
        fixed_ones = [axis == 1 or place == 0 for place, axis in enumerate(axes)]
        if fixed_ones.count(False) != len(long):
            raise BadInput(
                f"its input {main.name} has {counted(len(axes), 'axis', 'axes')}, so it can't "
                f"take {shape_text(shape)}; give it a shape of its own, as --shape {main.name}=..."
            )
        options = [tuple(1 if is_one else long.pop(0) for is_one in fixed_ones)]

    def fit(option: Shape) -> int:
        return sum(own == cells for own, cells in zip(axes or (), option, strict=False))

    def is_unusual(option: Shape) -> bool:
        """Most inputs have fewer channels than cells on an axis."""
        channels = option[-1] if model.channels_last else option[min(1, len(option) - 1)]
        return channels > min(option[1:], default=channels)

    best = max(map(fit, options))
    fitting = sorted((each for each in options if fit(each) == best), key=is_unusual)
    return list(dict.fromkeys(_with_own_channels(model, axes, each) for each in fitting))


def _with_own_channels(model: Model, axes: Sequence[int | str] | None, shape: Shape) -> Shape:
    """Its first layer's weights fit no other number."""
    if axes is None or len(axes) < 3:
        return shape
    kept = (0, *spatial_axes(model, axes))
    return tuple(
        own if isinstance(own, int) and place not in kept else cells
        for place, (own, cells) in enumerate(zip(axes, shape, strict=True))
    )
