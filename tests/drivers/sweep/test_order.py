from helpers import case

from padcheck.drivers.sweep.order import size_of, smaller_cases


def test_every_step_of_shrinking_is_smaller():
    made = case("conv", [2, 9, 7, 4], layout="NHWC", groups=4, filter=3, pad=[[1, 2], 1], bias=[1] * 4)  # fmt: skip
    steps = list(smaller_cases(made))
    assert len(steps) > 15
    assert all(size_of(step) < size_of(made) for step in steps)
