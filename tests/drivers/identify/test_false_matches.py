import numpy as np

from padcheck.drivers.identify.identify import identify


def test_a_maximum_that_skips_its_first_cell_is_no_global_pool():
    found = identify(lambda x: x[..., 1:].max(-1, keepdims=True), (1, 2, 600), "NCW")
    assert found.case is None or found.case.op != "adaptive_max_pool"


def test_saturation_is_neither_rounding_nor_a_scale():
    found = identify(lambda x: np.clip((x[..., ::2] + x[..., 1::2]) / 2, 0, 6), (1, 2, 12), "NCW")
    assert found.case is None
    assert not any("whole numbers" in each or "scales" in each for each in found.differences)
