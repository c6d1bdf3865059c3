"""The shapes at which a model is audited: its own, the user's, and a range of sizes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from math import isqrt
from typing import NamedTuple

from padcheck.backends.model import Model, ModelInput, Shape
from padcheck.core.errors import BadInput, suggest
from padcheck.core.text import counted, listed, quoted

MOST_SIZES = 256
MOST_NAMES = 6
LARGEST_PLANE = 2**24
"""Cells on the axes that --sizes sets: an image of 4,096 by 4,096, or 17 minutes at 16 kHz."""

Shapes = dict[str, Shape]


class Images(NamedTuple):
    """The inputs that --sizes changes, and their spatial axes."""

    names: tuple[str, ...]
    axes: tuple[int, ...]

    def at(self, shapes: Mapping[str, Shape], size: int) -> Shapes:
        if size ** min(len(self.axes), 2) > LARGEST_PLANE:
            limit = f"the limit of {isqrt(LARGEST_PLANE):,} for an image"
            raise BadInput(f"--sizes: {size:,} is past {limit}; use less")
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
    if sizes[-1] > LARGEST_PLANE:
        raise BadInput(f"--sizes: {sizes[-1]:,} is past the limit of {LARGEST_PLANE:,}; use less")
    return sizes


def given_shapes(inputs: Sequence[ModelInput], texts: Sequence[str]) -> Shapes:
    """The values of --shape. The name may be left out where only one input can be meant."""
    by_name, shapes = {each.name: each for each in inputs}, {}
    for text in texts:
        name, named, lengths = text.rpartition("=")
        if not re.fullmatch(r"0*[1-9][0-9]{0,8}([xX×,]0*[1-9][0-9]{0,8})*", lengths):
            raise BadInput(f"--shape: can't use {quoted(text)}; write INPUT=1x3x224x224")
        shape = tuple(map(int, re.findall("[0-9]+", lengths)))
        if not named and inputs:
            name = _input_meant(inputs, shape, text)
        if name not in by_name:
            remedy = suggest(name, by_name) if by_name else "it has no inputs"
            raise BadInput(f"--shape: the model has no input {quoted(name)}; {remedy}")
        if name in shapes:
            raise BadInput(f"--shape: {name} is given twice; keep one")
        shapes[name] = shape
        if (axes := by_name[name].axes) is not None and len(axes) != len(shapes[name]):
            declared = f"{name} has {counted(len(axes), 'axis', 'axes')}, {_axes_text(axes)}"
            raise BadInput(f"--shape: {declared}, not {len(shapes[name])}; give one size for each")
    return shapes


def _input_meant(inputs: Sequence[ModelInput], shape: Shape, text: str) -> str:
    """The only one, or the only one of that rank, or the only such one that needs a shape."""
    of_that_rank = [each for each in inputs if each.axes is None or len(each.axes) == len(shape)]
    dynamic = [each for each in of_that_rank if each.axes is None or _dynamic_axes(each.axes)]
    for candidates in (inputs, of_that_rank, dynamic):
        if len(candidates) == 1:
            return candidates[0].name
    names = [each.name for each in dynamic or of_that_rank or inputs]
    raise BadInput(
        f"--shape: the model has the inputs {listed([each.name for each in inputs], MOST_NAMES)}; "
        f"say which is meant, as in --shape {names[0]}={text}"
    )


def fixed_shapes(model: Model, given: Mapping[str, Shape], sizes: range | None) -> Shapes:
    """A dynamic batch is 1. With `sizes`, dynamic spatial axes take the first of them.

    Axes with the same name have the same length.
    """
    shapes, problems = dict(given), []
    lengths = _named_lengths(model, given)
    for name, axes in model.inputs:
        if name in given:
            continue
        if axes is None:
            problems.append(f"the input {name} has no shape; add --shape {name}=1x3x224x224 or so")
            continue
        filled: dict[int, int] = {0: 1} if len(axes) > 1 else {}
        if sizes and 3 <= len(axes) <= 5:
            filled |= dict.fromkeys(spatial_axes(model, axes), sizes[0])
        elif sizes and axes:
            filled[len(axes) - 1] = sizes[0]
        filled |= {axis: lengths[length] for axis, length in enumerate(axes) if length in lengths}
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


def _named_lengths(model: Model, given: Mapping[str, Shape]) -> dict[int | str, int]:
    lengths = {axes[0]: 1 for _, axes in model.inputs if axes and len(axes) > 1}
    for name, axes in model.inputs:
        lengths.update(zip(axes or (), given.get(name, ()), strict=False))
    return {name: length for name, length in lengths.items() if name and isinstance(name, str)}


def images_of(model: Model, shapes: Mapping[str, Shape]) -> Images:
    """The first image input, a dynamic one if there is one, and the others of its size."""
    images = [each for each in model.inputs if 3 <= len(shapes[each.name]) <= 5]
    has_dynamic_image = any(_dynamic_axes(each.axes or ()) for each in images)
    if not has_dynamic_image and (rows := _rows(model, shapes, only_dynamic=bool(images))):
        return rows
    if not images:
        raise BadInput("--sizes: the model has no input that is an image or a row; leave it out")
    name, declared = max(images, key=lambda each: bool(_dynamic_axes(each.axes or ())))
    shape = shapes[name]
    axes = _dynamic_axes(declared or ())
    if not 0 < len(axes) <= len(shape) - 2:
        axes = spatial_axes(model, shape)
    alike = [
        each.name
        for each in images
        if len(other := shapes[each.name]) == len(shape) and all(other[a] == shape[a] for a in axes)
    ]
    return Images(tuple(alike), axes)


def _rows(model: Model, shapes: Mapping[str, Shape], only_dynamic: bool) -> Images | None:
    """Inputs of samples or tokens, with or without a batch, whose last axis is the length."""
    batches = {axes[0] for _, axes in model.inputs if axes and len(axes) > 1}
    rows = [each for each in model.inputs if len(shapes[each.name]) in (1, 2)]
    dynamic = [
        each
        for each in rows
        if each.axes
        and isinstance(each.axes[-1], str)
        and (len(each.axes) == 2 or each.axes[-1] not in batches)
    ]
    if not (rows := dynamic or ([] if only_dynamic else rows)):
        return None
    shape = max((shapes[each.name] for each in rows), key=lambda shape: (len(shape), shape[-1]))
    return Images(
        tuple(each.name for each in rows if shapes[each.name] == shape), (len(shape) - 1,)
    )


def _dynamic_axes(axes: Sequence[int | str]) -> tuple[int, ...]:
    return tuple(axis for axis, length in enumerate(axes) if axis and isinstance(length, str))


def spatial_axes(model: Model, axes: Sequence[int | str]) -> tuple[int, ...]:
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
    which = ", ".join(f"{axis} ({axes[axis]})" if axes[axis] else str(axis) for axis in dynamic)
    example = "x".join(
        str(length if isinstance(length, int) else 224 if axis else 1)
        for axis, length in enumerate(axes)
    )
    needs = f"needs a size for {'axis' if len(dynamic) == 1 else 'axes'} {which}"
    return f"the input {name}, {_axes_text(axes)}, {needs}; add, say, --shape {name}={example}"
