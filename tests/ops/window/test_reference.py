from types import SimpleNamespace

import kernels
import numpy as np
from helpers import case
from hypothesis import assume, given
from strategies import windowed_keys


@given(windowed_keys(["conv", "max_pool", "avg_pool"]))
def test_the_reference_agrees_with_plain_loops(keys):
    made = case(**keys)
    assume(made.has_output)
    data = made.tensors()
    answer = made.answer(data)
    looped = kernels.right(SimpleNamespace(**({"ceil": False} | dict(made))), data.x, data.w)
    defined = ~answer.undefined
    np.testing.assert_allclose(answer.values[defined], looped[defined], rtol=1e-6, atol=1e-5)
