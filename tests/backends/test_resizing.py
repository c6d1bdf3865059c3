import pytest
from helpers import case

from padcheck.backends.call import Unsupported
from padcheck.backends.resizing import (
    coordinate_rule,
    method_named,
    size_for_api_without_scale,
    size_or_scale,
)


def resize(shape, **keys):
    return case("resize", shape, **{"method": "linear"} | keys)


def test_the_newer_keys_are_plain_half_pixel_and_a_size_where_the_scale_is_exact():
    symmetric = resize([4, 6], scale=0.5, round_size=True, coordinates="half_pixel_symmetric")
    fitted = resize([4, 6], size=3, keep_aspect="not_larger")
    assert coordinate_rule(symmetric) == "half_pixel"
    assert size_for_api_without_scale(symmetric) == size_for_api_without_scale(fitted) == [2, 3]
    assert size_or_scale(fitted) == ([2, 3], None)


def test_elsewhere_they_are_refused():
    assert coordinate_rule(resize([5], scale=0.5, coordinates="half_pixel_symmetric")) != "half_pixel"  # fmt: skip
    assert size_or_scale(resize([5], scale=0.5, round_size=True)) == (None, [0.5])
    assert size_or_scale(resize([3, 5], size=4, keep_aspect="not_larger")) == (None, [0.8, 0.8])
    for made in [resize([7], scale=0.5, round_size=True), resize([49, 50], size=[1, 2], keep_aspect="not_larger"), resize([5, 6], size=2, keep_aspect="not_larger")]:  # fmt: skip
        for restate in (size_for_api_without_scale, size_or_scale):
            with pytest.raises(Unsupported):
                restate(made)
    with pytest.raises(Unsupported, match="it has no box method"):
        method_named(resize([4], size=2, method="box"), {"linear": "LINEAR"})
