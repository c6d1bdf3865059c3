"""Kernels that each have one cause of the catalogue, and are otherwise right."""

import gc

import numpy as np

from padcheck.core.grid import Grid
from padcheck.core.layer import Tensors
from padcheck.engine.diagnosis.readings import readings
from padcheck.ops.registry import CASES, build_case, op_of

# Now, or each fork of the worker would build the schemas and load NumPy's generators again.
for model in CASES.values():
    model.model_rebuild()
build_case({"op": "conv", "shape": [4], "filter": 2}).tensors()
gc.freeze()


def __getattr__(name):
    """planted.py:with_same_unclamped is the kernel with that cause."""
    if not name.startswith("with_"):
        raise AttributeError(name)
    cause = name.removeprefix("with_").replace("_", "-")

    def kernel(given, x, weights):
        keys = {key: getattr(given, key, None) for key in CASES[given.op].model_fields}
        listed = {"input": None, "weights": None, "cotangent": None}
        if np.isinf(x).any():
            listed["input"] = x.ravel().tolist()
        case = build_case({k: v for k, v in (keys | listed).items() if v is not None})
        data = Tensors(x, weights, case.tensors().bias, given.cotangent)
        if cause.endswith("-refused") and any(
            each.cause == cause for each in op_of(case).refusals(case)
        ):
            raise ValueError("planted")
        faulty = next(
            readings(case, [each for each in op_of(case).causes if each.id == cause]), None
        )
        with np.errstate(all="ignore"):
            answer = faulty.answer(case, data) if faulty else case.answer(data)
        if answer is None:
            raise ValueError("no output")
        y = np.where(answer.undefined, 12345, answer.values)
        return Grid(case.dtype, **given.output_quant).rounded(y) if given.quant else y

    kernel.grad = kernel.dtype = True
    return kernel
