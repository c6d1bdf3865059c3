"""The shapes at which a model is audited: its own, the user's, and a range of sizes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from padcheck.backends.model import Model, ModelInput, Shape
from padcheck.core.errors import BadInput, suggest
from padcheck.core.text import counted, quoted

MOST_SIZES = 256
LARGEST_SIZE = 4096

Shapes = dict[str, Shape]


class Images(NamedTuple):
    """The inputs that --sizes changes, and their spatial axes."""

    names: tuple[str, ...]
    axes: tuple[int, ...]

    def at(self, shapes: Mapping[str, Shape], size: int) -> Shapes:
        return {
            name: tuple(
                size if name in self.names and axis in self.axes else length
                for axis, length in enumerate(shape)
            )
            for name, shape in shapes.items()
        }


def parse_sizes(text: str) -> range:
    match = re.fullmatch(r"([0-9]{1,9})\.\.([0-9]{1,9})", text.strip())
    if not match or not 0 < int(match[1]) <= int(match[2]):
        raise BadInput(f"--sizes: {quoted(text)} isn't a range; write LOW..HIGH, as in 200..260")
    sizes = range(int(match[1]), int(match[2]) + 1)
    if len(sizes) > MOST_SIZES:
        amount = f"{len(sizes):,} sizes are past the limit of {MOST_SIZES}"
        raise BadInput(f"--sizes: {amount}; narrow the range")
    if sizes[-1] > LARGEST_SIZE:
        raise BadInput(f"--sizes: {sizes[-1]:,} is past the limit of {LARGEST_SIZE:,}; use less")
    return sizes


def given_shapes(inputs: Sequence[ModelInput], texts: Sequence[str]) -> Shapes:
    """The values of --shape. The name may be left out where the model has one input."""
    by_name, shapes = {each.name: each for each in inputs}, {}
    for text in texts:
        name, named, lengths = text.rpartition("=")
        if not named and len(inputs) == 1:
            name = inputs[0].name
        if not name or not re.fullmatch(r"0*[1-9][0-9]{0,8}([xX×,]0*[1-9][0-9]{0,8})*", lengths):
            raise BadInput(f"--shape: can't use {quoted(text)}; write INPUT=1x3x224x224")
        if name not in by_name:
            remedy = suggest(name, by_name) if by_name else "it has no inputs"
            raise BadInput(f"--shape: the model has no input {quoted(name)}; {remedy}")
        if name in shapes:
            raise BadInput(f"--shape: {name} is given twice; keep one")
        shapes[name] = tuple(map(int, re.findall("[0-9]+", lengths)))
        if (axes := by_name[name].axes) is not None and len(axes) != len(shapes[name]):
            declared = f"{name} has {counted(len(axes), 'axis', 'axes')}, {_axes_text(axes)}"
            raise BadInput(f"--shape: {declared}, not {len(shapes[name])}; give one size for each")
    return shapes


def fixed_shapes(model: Model, given: Mapping[str, Shape], sizes: range | None) -> Shapes:
    """A dynamic batch is 1. With `sizes`, dynamic spatial axes take the first of them."""
    shapes, problems = dict(given), []
    for name, axes in model.inputs:
        if name in given:
            continue
        if axes is None:
            problems.append(f"the input {name} has no shape; add --shape {name}=1x3x224x224 or so")
            continue
        filled: dict[int, int] = {0: 1} if len(axes) > 1 else {}
        if sizes and 3 <= len(axes) <= 5:
            filled |= dict.fromkeys(_spatial_axes(model, axes), sizes[0])
        dynamic = [axis for axis, length in enumerate(axes) if isinstance(length, str)]
        if not filled.keys() >= set(dynamic):
            problems.append(_needs_shape(name, axes, dynamic))
        shapes[name] = tuple(
            length if isinstance(length, int) else filled.get(axis, 1)
            for axis, length in enumerate(axes)
        )
    if problems:
        raise BadInput(*problems)
    return shapes


def images_of(model: Model, shapes: Mapping[str, Shape]) -> Images:
    """The first image input, a dynamic one if there is one, and the others of its size."""
    images = [each for each in model.inputs if 3 <= len(shapes[each.name]) <= 5]
    if not images:
        raise BadInput("--sizes: the model has no input with 1, 2 or 3 spatial axes; leave it out")
    name, declared = max(images, key=lambda each: bool(_dynamic_axes(each.axes or ())))
    shape = shapes[name]
    axes = _dynamic_axes(declared or ())
    if not 0 < len(axes) <= len(shape) - 2:
        axes = _spatial_axes(model, shape)
    alike = [
        each.name
        for each in images
        if len(other := shapes[each.name]) == len(shape) and all(other[a] == shape[a] for a in axes)
    ]
    return Images(tuple(alike), axes)


def _dynamic_axes(axes: Sequence[int | str]) -> tuple[int, ...]:
    return tuple(axis for axis, length in enumerate(axes) if axis and isinstance(length, str))


def _spatial_axes(model: Model, axes: Sequence[int | str]) -> tuple[int, ...]:
    """The channels are the end that is fixed, or has at most 4 cells, or else follow the format."""
    first, last = (
        (isinstance(length, int), isinstance(length, int) and length <= 4)
        for length in (axes[1], axes[-1])
    )
    channels_last = model.channels_last if first == last else last > first
    return tuple(range(1, len(axes) - 1) if channels_last else range(2, len(axes)))


def _axes_text(axes: Sequence[int | str]) -> str:
    return f"[{', '.join('?' if length == '' else str(length) for length in axes)}]"


def _needs_shape(name: str, axes: Sequence[int | str], dynamic: Sequence[int]) -> str:
    listed = ", ".join(f"{axis} ({axes[axis]})" if axes[axis] else str(axis) for axis in dynamic)
    example = "x".join(
        str(length if isinstance(length, int) else 224 if axis else 1)
        for axis, length in enumerate(axes)
    )
    needs = f"needs a size for {'axis' if len(dynamic) == 1 else 'axes'} {listed}"
    return f"the input {name}, {_axes_text(axes)}, {needs}; add, say, --shape {name}={example}"
