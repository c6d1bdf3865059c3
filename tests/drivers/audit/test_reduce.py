import pytest

from padcheck.backends.model import case_of
from padcheck.drivers.audit.reduce import reduced


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((3, 64, 1), (3, 16, 1)),
        ((256, 24, 1), (16, 24, 1)),
        ((96, 192, 96), (16, 32, 16)),
        ((128, 128, 32), (16, 16, 4)),
    ],
)
def test_reducing_keeps_the_kind_of_conv_and_its_size(given, expected):
    channels, outputs, groups = given
    keys = {"op": "conv", "shape": [8, 9, 7, channels], "layout": "NHWC", "filter": 3}
    case = case_of(reduced(keys | {"out_channels": outputs, "groups": groups}))
    assert (case.shape[-1], case.out_channels, case.groups) == expected
    assert case.shape[:3] == (2, 9, 7)
