import pytest
from helpers import write

from padcheck.core.errors import BadInput
from padcheck.drivers.sweep.space import Space
from padcheck.formats.ranges import read_ranges


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("strde: 1..3", "s.yaml:1: strde: unknown key; did you mean stride?"),
        ("op: conv\nstride: 0..3", "s.yaml:2: stride: 0 is out of range"),
        ("size: 9..3", "must run upward"),
        ("size: 1..100000000", "within the limit"),
        ("pad: [sme]", "did you mean same?"),
        ("op: cnv", "did you mean conv?"),
        ("{op: crop_and_resize, rank: 1}", "hold no case"),
        ("{filter: 1..64, stride: 1..64, dilation: 1..64}", "past the limit"),
    ],
)
def test_bad_ranges_are_refused(tmp_path, text, message):
    with pytest.raises(BadInput, match=message.replace("?", r"\?")):
        Space(read_ranges(write(tmp_path / "s.yaml", text)))
