import pytest

from padcheck.backends.model import ModelInput
from padcheck.core.errors import BadInput
from padcheck.drivers.audit.inputs import given_shapes, parse_sizes


@pytest.mark.parametrize("text", ["", "9..3", "0..4", "200-260", "1..257", "16777217..16777218"])
def test_a_bad_range_of_sizes_is_refused(text):
    with pytest.raises(BadInput, match="--sizes"):
        parse_sizes(text)


SPEECH = [
    ModelInput("tokens", (1, "length")),
    ModelInput("style", ("N", 256)),
    ModelInput("speed", (1,)),
]


def test_a_shape_needs_no_name_where_only_one_input_can_be_meant():
    assert given_shapes(SPEECH, ["1x20"]) == {"tokens": (1, 20)}
    assert given_shapes(SPEECH, ["1"]) == {"speed": (1,)}
    with pytest.raises(BadInput, match=r"tokens, style, speed and mask; .* --shape tokens=1x20"):
        given_shapes([*SPEECH, ModelInput("mask", (1, "length"))], ["1x20"])
