import pytest

from padcheck.core.errors import BadInput
from padcheck.drivers.audit.inputs import parse_sizes


@pytest.mark.parametrize("text", ["", "9..3", "0..4", "200-260", "1..257", "16777217..16777218"])
def test_a_bad_range_of_sizes_is_refused(text):
    with pytest.raises(BadInput, match="--sizes"):
        parse_sizes(text)
