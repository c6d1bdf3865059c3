"""TensorFlow's calls, compiled by XLA through tf.function."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.backends.backend import Listing
from padcheck.backends.call import Call, Unsupported, require
from padcheck.backends.python.functions import compiled_alone, compiled_together
from padcheck.backends.resizing import coordinate_rule
from padcheck.backends.tensorflow.adapter import TensorFlow
from padcheck.core.case import Case
from padcheck.ops.resize.case import ResizeCase

# AutoGraph rewrites control flow, and the calls have none.
_COMPILE = "tf.function(jit_compile=True, autograph=False)"


class TensorFlowXla(TensorFlow):
    slow = True
    dtypes = ()
    fuses = 50
    has_scale_and_translate = False
    runs_eagerly = False

    def limit_crop_and_resize(self, case: Case) -> None:
        raise Unsupported("XLA has no kernel for CropAndResize")

    def limit_resize(self, case: ResizeCase) -> None:
        require(case.method in ("nearest", "linear"), f"XLA has no {case.method} resize kernel")
        if case.method == "nearest":
            require(not case.grad, "XLA has no kernel for ResizeNearestNeighborGrad")
        if case.method == "linear" and coordinate_rule(case) == "half_pixel":
            require(not case.antialias, "XLA has no antialiasing resize kernel")

    def listing(self, call: Call) -> Listing:
        return Listing(self.prelude(), call.arrays, compiled_alone(call, _COMPILE))

    def fuse(self, calls: Sequence[Call]) -> Call:
        if len(calls) == 1:
            return Call(compiled_alone(calls[0], _COMPILE), calls[0].arrays)
        return compiled_together(calls, _COMPILE)
