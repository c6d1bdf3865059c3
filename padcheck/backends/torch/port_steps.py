"""The steps that ports add, in PyTorch."""

from __future__ import annotations

from padcheck.backends.call import Call, arguments, require
from padcheck.backends.formulas import Dialect, numpy_like
from padcheck.backends.port_steps import ExpressionSteps, python_operations
from padcheck.core.layer import Tensors
from padcheck.ops.unpool.ports import UnpoolByIndices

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
    usually_channels_last = False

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
