"""Other ways to write a transposed convolution, simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from padcheck.core.probing import sibling
from padcheck.core.program import Input, Recipe, Step, natively
from padcheck.core.windows import ceil_div
from padcheck.ops.basic.ports import sliced
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.pad.ports import padded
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
    if case.explicit_size and any(extra):
        # A size can lie further past the last window than output_padding reaches.
        zeros = tuple((0, ceil_div(n, step)) for n, step in zip(extra, case.stride, strict=True))
        longer = padded(Input.of(case), zeros).named("padded")
        if core := sibling(case, longer.shape[2:], pad="valid", output_padding=None, size=None):
            full = Step(core, (longer,), "full")
            does = "appends zeros to the input, computes the whole output, then crops it"
            yield Recipe.of(does, longer, full, sliced(full, from_the_start))
