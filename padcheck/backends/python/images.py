"""Calls for the libraries that take one image at a time."""

from __future__ import annotations

from dataclasses import replace

from padcheck.backends.call import Call, Form, Unsupported, require
from padcheck.backends.typed import Types, turned_back
from padcheck.core.case import Case
from padcheck.core.grid import Grid
from padcheck.core.layer import Tensors


def require_image(case: Case) -> Form:
    """A row becomes an image of height 1."""
    require(case.rank < 3, "it takes only 2-D images")
    return Form(lift=2 - case.rank)


def only_as_pasted(function: str, case: Case) -> Unsupported:
    """For an op of which the library has only some cases, under another name."""
    require_image(case)
    return Unsupported(f"padcheck runs {function} only as a pasted call", obstacle="unchecked")


class ImageTypes(Types):
    """A library that knows nothing of quantising is given the integers as an image."""

    dtypes = ("uint8",)
    pasted_in_types = ("resize",)

    def quantised(self, case: Case, data: Tensors, grid: Grid, result: Grid) -> Call:
        call = self.spell_float32(case.with_fill(lambda value: int(grid.codes(value))), data)
        image = grid.codes(call.arrays["x"])
        return replace(call, code=call.code + turned_back(result), arrays={"x": image})


def on_each_image(expression: str, case: Case, data: Tensors, most_channels: int = 1) -> Call:
    """`expression` reads the image {}. With too many channels, each channel is an image."""
    batch, channels = case.x_shape[:2]
    in_colour = 1 < channels <= most_channels
    if in_colour:
        code = f"y = np.stack([{expression.format('image')} for image in x])"
    elif batch == channels == 1:
        code = f"y = {expression.format('x[0, 0]')}\ny = np.asarray(y)[None, None]"
    else:
        planes = f"[{expression.format('plane')} for plane in image]"
        code = f"y = np.stack([\n    np.stack({planes})\n    for image in x\n])"
    return Call.of(code, data, require_image(case)._replace(channels_last=in_colour))
