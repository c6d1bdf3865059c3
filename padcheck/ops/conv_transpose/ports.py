"""Other ways to write a transposed convolution, simplest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import ClassVar

from padcheck.core.case import Case
from padcheck.core.probing import sibling
from padcheck.core.program import Input, Recipe, Step, natively
from padcheck.core.windows import ceil_div
from padcheck.ops.basic.case import NativeStep
from padcheck.ops.basic.formulas import Worked
from padcheck.ops.basic.ports import sliced
from padcheck.ops.conv.ports import SPREADS, SpreadFilter
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.ports import padded
from padcheck.ops.window.ports import overhang


class TransposeToShape(NativeStep, ConvTransposeCase):
    """For an API that is told the output's shape."""

    input_size: tuple[int, ...] = ()
    """Of the port, which may have padded it since."""

    def output_shape(self) -> tuple[int, ...]:
        batch, channels, *size = super().output_shape()
        own = len(self.input_size)
        axes = zip(
            self.axis_names[-own:], self.input_size, self.stride[-own:], size[-own:], strict=True
        )
        return (Worked.of(batch, "N"), channels, *size[:-own], *[_grown(*each) for each in axes])


def _grown(axis: str, size: int, stride: int, cells: int) -> Worked:
    return Worked.of(cells, f"{axis} * {stride} + {cells - size * stride}")


class SpreadTranspose(SpreadFilter, TransposeToShape):
    plain: ClassVar[type[Case]] = TransposeToShape
    plain_op: ClassVar[str] = "conv_transpose"


def transposed_recipes(case: ConvTransposeCase) -> Iterator[Recipe]:
    size = case.x_shape[2:]
    # A gradient, and a backend that takes only single calls, can have only the plain case.
    yield from _recipes(case, lambda core: [TransposeToShape.like(core, input_size=size), core])
    if case.is_dilated:
        spread = partial(SpreadTranspose.like, op="spread_filter", input_size=size)
        for does, program in _recipes(case, lambda core: [spread(core)]):
            yield Recipe(f"{SPREADS}, and {does}", program)


def _recipes(case: ConvTransposeCase, ways: Callable[[Case], list[Case]]) -> Iterator[Recipe]:
    """`ways` gives the forms in which a transposed convolution may be asked for."""

    def cores(core: Case | None) -> list[Case]:
        return ways(core) if core else []

    crops = [(axis.before, max(overhang(axis), 0)) for axis in case.axes]
    extra = [max(-overhang(axis), 0) for axis in case.axes]
    yield from natively("works out the output's shape from the input's", cores(case)[0])
    as_same = sibling(case, pad="same", output_padding=None, size=None)
    if isinstance(as_same, ConvTransposeCase) and as_same.axes == case.axes:
        for core in cores(as_same):
            yield from natively("asks for same padding", core)
    for core in cores(sibling(case, pad=crops, output_padding=extra, size=None)):
        yield from natively("gives the crop in numbers", core)
    from_the_end = [slice(before or None, -after or None) for before, after in crops]
    # Some frameworks add cells to the end of an uncropped output, and a stop drops those.
    from_the_start = [
        slice(a.before or None, _grown(name, a.windows, a.stride, a.before + a.size))
        for name, a in zip(case.axis_names, case.axes, strict=True)
    ]
    in_numbers = [slice(a.before or None, a.before + a.size) for a in case.axes]
    ways_to_crop: list[list[slice]] = [from_the_end, from_the_start, in_numbers]
    for parts, pad in product(ways_to_crop, ("valid", 0)):
        if any(part != slice(None) for part in parts):
            for core in cores(sibling(case, pad=pad, output_padding=extra, size=None)):
                full = Step(core, (Input.of(case),), "full")
                does = "computes the whole output, then crops it"
                yield Recipe.of(does, full, sliced(full, parts))
    if any(extra):
        # A size can lie further past the last window than output_padding reaches.
        zeros = tuple((0, ceil_div(n, step)) for n, step in zip(extra, case.stride, strict=True))
        longer = padded(Input.of(case), zeros).named("padded")
        whole = sibling(case, longer.shape[2:], pad="valid", output_padding=None, size=None)
        for parts, core in product(ways_to_crop[1:], cores(whole)):
            full = Step(core, (longer,), "full")
            does = "appends zeros to the input, computes the whole output, then crops it"
            yield Recipe.of(does, longer, full, sliced(full, parts))
