"""Moving between a case's layout and channels-first form, which has N and C axes."""

from __future__ import annotations

from typing import Any, Literal, TypeVar

from padcheck.core.layer import Array

Layout = Literal["NCW", "NWC", "NCHW", "NHWC", "NCDHW", "NDHWC", "W", "HW", "DHW"]
T = TypeVar("T")


def spatial_axes(layout: str) -> str:
    return layout.strip("NC")


def is_channels_last(layout: str) -> bool:
    return layout[-1] == "C"


def channels_first_shape(shape: tuple[int, ...], layout: str) -> tuple[int, ...]:
    if layout[0] != "N":
        return (1, 1, *shape)
    return (shape[0], shape[-1], *shape[1:-1]) if is_channels_last(layout) else shape


def shape_in_layout(shape: tuple[int, ...], layout: str) -> tuple[int, ...]:
    """A layout without N and C drops them only while both are 1, so that nothing is hidden."""
    if len(shape) != len(spatial_axes(layout)) + 2:
        return shape
    if layout[0] != "N":
        return shape[2:] if shape[:2] == (1, 1) else shape
    return (shape[0], *shape[2:], shape[1]) if is_channels_last(layout) else shape


def channels_to_end(array: Array) -> Array:
    return array.transpose(0, *range(2, array.ndim), 1)


def channels_to_front(array: Array) -> Array:
    return array.transpose(0, -1, *range(1, array.ndim - 1))


def channels_first(array: Array, layout: str) -> Array:
    if array.ndim != len(layout):
        return array
    if layout[0] != "N":
        return array[None, None]
    return channels_to_front(array) if is_channels_last(layout) else array


def in_layout(array: Array, layout: str) -> Array:
    if is_channels_last(layout) and array.ndim == len(layout):
        return channels_to_end(array)
    return array.reshape(shape_in_layout(array.shape, layout))


def input_keys(shape: tuple[int, ...], layout: str) -> dict[str, Any]:
    """`shape` and `layout` for a channels-first shape. N and C are added once they are needed."""
    shaped = shape_in_layout(shape, layout)
    return {"shape": shaped, "layout": layout if len(shaped) == len(layout) else f"NC{layout}"}
