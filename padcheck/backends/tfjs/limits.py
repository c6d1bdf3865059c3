"""What TF.js rules out. A case and a pasted call are held to the same checks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from padcheck.backends.call import require, require_allowed
from padcheck.core.case import Case
from padcheck.ops.conv.case import Convolution
from padcheck.ops.conv_transpose.case import ConvTransposeCase
from padcheck.ops.window.case import Windowed


def require_one_step(case: Windowed) -> None:
    both = case.is_strided and case.is_dilated
    require_allowed(not both, "its docs forbid stride with dilation")


def require_word_padding(is_word: bool, name: str) -> None:
    require_allowed(is_word, f"its docs give {name} no padding but same and valid")


def require_adjoint_size(case: ConvTransposeCase) -> None:
    """It takes the crop from the convolution of outputShape, and never checks that one's size."""
    fits = case.is_adjoint_size or not case.has_output
    require(fits, "its outputShape is a size that the convolution turns into the input's")


def require_gradient(facts: Mapping[str, Any], case: Case, kernel: str) -> None:
    """For the kernels that have no gradient in 4.22. The worker says which ones do."""
    has_one = not facts or kernel in facts["gradients"]
    require(not case.grad or has_one, f"it has no gradient for {kernel}")


def require_conv_gradient(
    facts: Mapping[str, Any], engine: str, case: Convolution, depthwise: bool, fused: bool = False
) -> None:
    """Not every backend has the kernels that a convolution's gradient runs on.

    A fused convolution works out both of its gradients, whichever is asked for.
    """
    if case.rank == 3 and case.is_transposed:
        require_gradient(facts, case, "Conv3DBackpropInputV2")
    if facts and case.grad and case.rank < 3:
        family = "DepthwiseConv2dNative" if depthwise else "Conv2D"
        for grad, operand in (("input", "Input"), ("weights", "Filter")):
            kernel = f"{family}Backprop{operand}"
            if fused or grad == case.grad:
                require(kernel in facts["kernels"], f"{engine} has no {kernel} kernel")
