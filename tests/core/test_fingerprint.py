import numpy as np
import pytest
from helpers import case

from padcheck.core.fingerprint import fingerprint_of
from padcheck.core.outcome import Outcome


def test_a_fingerprint_ignores_rounding_and_notices_one_cell():
    made = case("avg_pool", [40, 40], filter=3, stride=1, pad=1)
    answer = made.answer(made.tensors())
    wrong = made.changed(count_pad=True).answer(made.tensors()).values.astype(np.float32)

    def mark(values):
        return fingerprint_of(answer, Outcome.of(values), None)

    written = str(mark(wrong))
    ulps = np.random.default_rng(0).integers(-3, 4, wrong.shape) * np.spacing(wrong)
    assert mark((wrong + ulps).astype(np.float32)).matches(written)
    for value in (wrong[0, 0, 9, 9] + 0.25, np.nan, -3.4e38):
        other = wrong.copy()
        other[0, 0, 9, 9] = value
        assert not mark(other).matches(written)


@pytest.mark.filterwarnings("error")
def test_a_signalling_nan_from_stray_memory_prints_no_warning():
    made = case("max_pool", [2], filter=1, stride=1)
    stray = np.array([[[0x7F800001, 0]]], np.uint32).view(np.float32)
    assert fingerprint_of(made.answer(made.tensors()), Outcome.of(stray), None).sums
