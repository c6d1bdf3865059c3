from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.space import Space


def test_the_default_space_is_complete_on_each_axis():
    space = Space(Ranges(op=("avg_pool",), mixed=False))
    # Sizes, filters, strides, dilations; 5 pads with and without ceil and 2 without; count_pad.
    assert space.total == 6 * (8 * 4 * 4 * 2) * (5 * 2 + 2) * 2
