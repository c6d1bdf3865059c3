"""TF.js's padding functions, which list a pair for every axis."""

from __future__ import annotations

from functools import partial

from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.padding import require_mirror_fits
from padcheck.backends.tfjs.calls.common import as_pasted, input_source, is_pairs
from padcheck.backends.tfjs.calls.javascript import take_defaults
from padcheck.core.case import Keys
from padcheck.core.text import counted


def _pad(axes: int | None, given: Given) -> Meaning:
    """`axes` is the only number of axes that the function takes, if it has one."""
    take_defaults(given)
    count = len(given.shape)
    if axes not in (None, count):
        has = f"shape has {counted(count, 'axis', 'axes')}"
        raise CallProblem(f"is for {axes}-D tensors, but {has}; change it, or use tfjs.pad")
    pairs = [given["paddings"]] if axes == 1 else given["paddings"]
    if not is_pairs(pairs, count):
        each = "" if axes == 1 else f" for each axis of shape, {count} in all"
        raise given.wrong("paddings", f"a pair of whole numbers from 0 up{each}")
    given.takes_any_axes([any(pair) for pair in pairs], channels_last=True)
    given.tensor("x", input_source(given))
    keys: Keys = {"op": "pad", "pad": given.spatial("paddings", list(map(list, pairs)), [0, 0])}
    if "mode" in given.signature.names:
        keys["mode"] = given.word("mode", {"reflect": "reflect", "symmetric": "symmetric"})
    else:
        keys["value"] = given.number("constantValue")
    return Meaning(keys, as_pasted(given, lambda backend, case: require_mirror_fits(case)))


_CONSTANT = "x, paddings, constantValue=0"
FUNCTIONS = {
    "tf.pad": Function("pad", _CONSTANT, partial(_pad, None)),
    **{f"tf.pad{n}d": Function("pad", _CONSTANT, partial(_pad, n)) for n in (1, 2, 3, 4)},
    "tf.mirrorPad": Function("pad", "x, paddings, mode", partial(_pad, None)),
}
