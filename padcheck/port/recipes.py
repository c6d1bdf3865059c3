"""The ways to write a case, simplest first. Only a run shows which of them are right."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.core.case import Case
from padcheck.ops.adaptive.case import AdaptivePooling
from padcheck.ops.crop.case import CropAndResizeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.resize import ports as sampling_recipes
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.ports import window_recipes
from padcheck.port.steps import Native, Recipe

AS_WRITTEN = "is the native call"


def recipes(case: Case) -> Iterator[Recipe]:
    yield Recipe(AS_WRITTEN, {"y": Native(case)})
    if isinstance(case, Windowed):
        yield from window_recipes(case)
    elif isinstance(case, ResizeCase):
        yield from sampling_recipes.resize_recipes(case)
    elif isinstance(case, CropAndResizeCase):
        yield from sampling_recipes.crop_recipes(case)
    elif isinstance(case, PadCase):
        yield from sampling_recipes.pad_recipes(case)
    elif isinstance(case, AdaptivePooling):
        yield from sampling_recipes.adaptive_recipes(case)
