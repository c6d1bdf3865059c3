"""Other ways to write a transposed convolution, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from padcheck.core.probing import sibling
from padcheck.core.program import Input, Recipe, Step, natively
from padcheck.ops.basic.ports import sliced
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.window.ports import overhang


def transposed_recipes(case: ConvTransposeCase) -> Iterator[Recipe]:
    crops = [(axis.before, max(overhang(axis), 0)) for axis in case.axes]
    extra = [max(-overhang(axis), 0) for axis in case.axes]
    in_numbers = sibling(case, pad=crops, output_padding=extra, size=None)
    yield from natively("gives the crop in numbers", in_numbers)
    from_the_end = [slice(before or None, -after or None) for before, after in crops]
    # Some frameworks add cells to the end of an uncropped output, and a fixed stop drops those.
    from_the_start = [slice(a.before or None, a.before + a.size) for a in case.axes]
    for parts, pad in product((from_the_end, from_the_start), ("valid", 0)):
        core = sibling(case, pad=pad, output_padding=extra, size=None)
        if core and any(part != slice(None) for part in parts):
            full = Step(core, (Input.of(case),), "full")
            yield Recipe.of("computes the whole output, then crops it", full, sliced(full, parts))
