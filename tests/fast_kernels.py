"""Winograd and FFT convolutions in float32: images, stride 1, one group, and even padding."""

import numpy as np
from helpers import case


def transforms(outputs):
    """Toom-Cook's matrices, with the fractions in the filter's, where kernels keep them."""
    points = [0, 1, -1, 2, -2, 0.5, -0.5][: outputs + 1]
    b, g = [], []
    for point in points:
        others = [other for other in points if other != point]
        b.append([*np.poly(others)[::-1], 0])
        g.append(np.array([1, point, point**2]) / np.prod(np.subtract(point, others)))
    a = [[point**power for point in points] + [power == outputs - 1] for power in range(outputs)]
    return map(np.float32, ([*b, np.poly(points)[::-1]], [*g, [0, 0, 1]], a))


def padded(x, pad):
    return np.pad(x, ((0, 0), (0, 0), (pad, pad), (pad, pad)))


def winograd(x, w, pad, outputs):
    b, g, a = transforms(outputs)
    x = padded(x, pad)
    height, width = x.shape[2] - 2, x.shape[3] - 2
    x = np.pad(x, ((0, 0), (0, 0), (0, -height % outputs), (0, -width % outputs)))
    every = np.lib.stride_tricks.sliding_window_view(x, (outputs + 2,) * 2, (2, 3))
    tiles = b @ every[:, :, ::outputs, ::outputs] @ b.T
    y = a @ np.einsum("nchwij,ocij->nohwij", tiles, g @ w @ g.T) @ a.T
    assert y.dtype == np.float32
    y = y.swapaxes(3, 4).reshape(len(x), len(w), x.shape[2] - 2, x.shape[3] - 2)
    return y[:, :, :height, :width]


def fft(x, w, pad):
    x = padded(x, pad)
    size = x.shape[2:]
    spectra = np.fft.rfft2(x), np.fft.rfft2(w, size).conj()
    y = np.fft.irfft2(np.einsum("nchw,ochw->nohw", *spectra), size)
    assert y.dtype == np.float32
    return y[:, :, : size[0] - w.shape[2] + 1, : size[1] - w.shape[3] + 1]


def _impulse(x):
    impulse = np.zeros_like(x)
    impulse[0, -1, 1, 1] = 0.7
    return impulse


DATA = {
    "default": lambda x: x,
    "ramp": lambda x: np.arange(1, x.size + 1).reshape(x.shape),
    "impulse": _impulse,
    "sparse": lambda x: x * (x % 23 == 0) + _impulse(x),
    "offset": lambda x: x + 1e5,
}


def layer_with(kind, shape):
    """A padded 3×3 layer, and its data."""
    made = case("conv", shape, layout="NCHW", filter=3, pad=1)
    data = made.tensors()
    return made, data._replace(x=np.float32(DATA[kind](data.x)))


def faults(kernel, data):
    """What a kernel with each fault gives."""
    x, w = data.x, data.w
    fewer_taps = w.copy()
    fewer_taps[0, -1, 1, 1] = 0
    # One cell of the padding holds a cell of the input, as a wrong border would.
    leaking = padded(x, 1)
    leaking[0, -1, 0, 2] = x[0, -1].max()
    return {
        "shift": kernel(np.roll(padded(x, 1), -1, axis=3), w, 0),
        "dropped tap": kernel(x, fewer_taps, 1),
        "border cell": kernel(leaking, w, 0),
    }
