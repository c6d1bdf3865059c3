import numpy as np
from helpers import case
from hypothesis import assume, given
from strategies import windowed_keys

from padcheck.core.layer import Tensors


@given(windowed_keys(["conv_transpose"]))
def test_conv_transpose_is_the_adjoint_of_conv(keys):
    transposed = case(**keys)
    assume(transposed.has_output)
    data = transposed.tensors()
    swapped = {"op": "conv", "shape": transposed.y_shape, "out_channels": keys["shape"][1]}
    forward = case(**keys | swapped)
    u = forward.tensors().x
    left = np.vdot(transposed.answer(data).values, u)
    assert left == np.vdot(forward.answer(Tensors(u, data.w)).values, data.x)
