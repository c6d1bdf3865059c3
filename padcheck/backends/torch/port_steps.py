"""The steps that ports add, in PyTorch."""

from __future__ import annotations

import re
from dataclasses import replace

from padcheck.backends.call import Call, arguments, require
from padcheck.backends.formulas import Dialect, numpy_like
from padcheck.backends.notation import with_names
from padcheck.backends.port_steps import ExpressionSteps, python_operations
from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS
from padcheck.core.layer import Tensors
from padcheck.core.program import Program
from padcheck.ops.unpool.ports import UnpoolByIndices

_CONVOLUTION = re.compile(r"(\w+) = F\.conv\w+\((\w+)(?:.|\n )*")
# torch.minimum takes only tensors, and clamp takes a number too.
_BOUNDS = {"minimum": "torch.clamp({}, max={})", "maximum": "torch.clamp({}, min={})"}


class TorchSteps(ExpressionSteps):
    operations = python_operations("torch")
    dialect = Dialect(
        "x.shape[{}]",
        numpy_like(
            "torch",
            arange="torch.arange({all}, device=x.device)",
            floor="torch.floor({}).long()",
            row_sums="torch.sum({}, 1, keepdim=True)",
            clip="torch.clamp({all})",
            **_BOUNDS,
        ),
    )
    folds = {"sum": "torch.sum({}, {})", "max": "torch.amax({}, {})"}
    like_input = "{}.to(x.dtype)"
    usually_channels_last = False

    def steps_in_type(self, case: Case, program: Program, data: Tensors) -> Call:
        """A quantised convolution is another op, which takes the float one's place in the steps."""
        call = super().steps_in_type(case, program, data)
        if data.w is None or case.dtype not in INTEGERS:
            return call
        steps = self.spell_program(program, data).code
        quantising, *conv, dequantising = call.code.splitlines()
        found = _CONVOLUTION.search(steps)
        assert found is not None
        own = with_names("\n".join(conv), {"y": found[1], "x": found[2]})
        return replace(
            call, code="\n".join([quantising, steps.replace(found[0], own), dequantising])
        )

    def constant(self, numbers: str, shape: list[int]) -> str:
        return f"torch.tensor({numbers}).reshape({shape})"

    def unpool_by_indices(self, case: UnpoolByIndices, data: Tensors) -> Call:
        require(case.is_plain_scatter, "max_unpool is the way to unpool padded windows")
        window = arguments("x", case.filter, case.stride, dilation=case.dilation)
        code = (
            f"pooled, indices = F.max_pool{case.rank}d({window}, return_indices=True)\n"
            "zeros = torch.zeros_like(x).flatten(2)\n"
            "y = zeros.scatter(2, indices.flatten(2), pooled.flatten(2)).reshape(x.shape)"
        )
        return Call.of(code, data)
