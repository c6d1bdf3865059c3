"""Kernels for 1-D cases that work on the integers, as a runtime's do."""

import numpy as np


def _codes(values, quant):
    return np.round(values / quant["scale"]).astype(int) + quant["zero_point"]


def _real(codes, case):
    quant, limits = case.output_quant, np.iinfo(case.dtype)
    return (np.clip(codes, limits.min, limits.max) - quant["zero_point"]) * quant["scale"]


def _kernel(rounding=np.round, pads_with_zero=False, late=0):
    def kernel(case, x, weights):
        is_plain = x.ndim == 3 and not isinstance(case.pad, str) and case.dilation == (1,)
        if not is_plain or case.ceil or case.groups > 1 or case.count_pad is (case.op == "conv"):
            raise NotImplementedError("only convolutions and means that count their padding")
        zero, ((before, after),) = case.quant["zero_point"], case.pad
        padding = (0, 0), (0, 0), (before, after + late)
        codes = np.pad(
            _codes(x, case.quant), padding, constant_values=0 if pads_with_zero else zero
        )
        windows = np.lib.stride_tricks.sliding_window_view(codes[..., late:], case.filter[0], 2)
        windows = windows[:, :, :: case.stride[0]]
        if weights is None:
            return _real(rounding(windows.mean(-1)), case)
        sums = np.einsum("nciw,ocw->noi", windows - zero, _codes(weights, case.weights_quant))
        step = case.quant["scale"] * case.weights_quant["scale"]
        sums = sums + np.round(np.array(case.bias or [0])[:, None] / step)
        out = case.output_quant
        return _real(rounding(sums * step / out["scale"]) + out["zero_point"], case)

    kernel.dtype = ["int8", "uint8"]
    return kernel


rounds = _kernel()
truncates = _kernel(np.floor)
rounds_up = _kernel(np.ceil)
pads_with_zero = _kernel(pads_with_zero=True)
starts_late = _kernel(late=1)


def unaware(case, x, weights):
    return x


def with_a_dtype_of_its_own(case, x, weights):
    return x


with_a_dtype_of_its_own.dtype = np.float32
