"""MLX's pad."""

from __future__ import annotations

from padcheck.backends.calls.arrays import as_pasted, numpy_pad_widths, pad_on_any_axes
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.mlx.calls.common import STREAM, refuse_stream

_MODES = {name: name for name in ("constant", "edge", "reflect", "symmetric")}


def _pad(given: Given) -> Meaning:
    refuse_stream(given)
    keys = pad_on_any_axes(given, "pad_width", numpy_pad_widths(given, "pad_width"))
    given.input("a")
    keys["mode"], value = given.word("mode", _MODES), given.number("constant_values")
    if keys["mode"] == "constant" and value:
        keys["value"] = value
    return Meaning(keys, as_pasted(given))


FUNCTIONS = {
    "mx.pad": Function("pad", f"a, pad_width, mode='constant', constant_values=0, {STREAM}", _pad)
}
