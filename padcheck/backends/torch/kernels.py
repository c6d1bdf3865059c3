"""Which of its ops PyTorch has CPU kernels for, in types other than float32."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from padcheck.backends.call import Call
from padcheck.core.case import Case
from padcheck.ops.pad.case import PadCase
from padcheck.ops.resize.case import ResizeCase


class Kernels(NamedTuple):
    half: bool = True
    """For float16 and bfloat16."""
    plain: bool = False
    """For a tensor of torch.uint8."""
    unquantised: str = ""
    """What it has no quantised kernel for, if the case is such."""


def _of_resize(case: ResizeCase, call: Call) -> Kernels:
    axes = case.rank + call.form.lift
    plain = case.method == "nearest" or (axes == 2 and case.method != "area")
    if "antialias=True" in call.code:
        return Kernels(False, plain, "antialiasing")
    has = {"area": (1, 2, 3), "nearest": (2, 3), "linear": (2,)}.get(case.method, ())
    return Kernels(True, plain, "" if axes in has else f"a {axes}-D {case.method} resize")


def _of_pad(case: PadCase, call: Call) -> Kernels:
    has = {"constant": (1, 2, 3), "reflect": (1, 2)}.get(case.mode, ())
    return Kernels(True, True, "" if case.rank in has else f"{case.rank}-D {case.mode} padding")


_BY_OP: dict[str, Callable[[Any, Call], Kernels]] = {
    "conv": lambda case, call: Kernels(),
    "conv_transpose": lambda case, call: Kernels(),
    "max_pool": lambda case, call: Kernels(plain=case.rank > 1),
    "avg_pool": lambda case, call: Kernels(half=case.rank < 3),
    "lp_pool": lambda case, call: Kernels(half=case.rank < 3, unquantised=case.op),
    "adaptive_avg_pool": lambda case, call: Kernels(),
    "resize": _of_resize,
    "pad": _of_pad,
}


def kernels_for(case: Case, call: Call) -> Kernels:
    """`call` is the case's in float32."""
    known = _BY_OP.get(case.op)
    return known(case, call) if known else Kernels(unquantised=case.op)
