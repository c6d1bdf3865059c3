from itertools import product

import pytest
from helpers import case, needs, results_on, script_agrees_with_verdict

pytestmark = pytest.mark.heavy

NEAREST, LINEAR, CUBIC, AREA = ({"method": m} for m in ("nearest", "linear", "cubic", "area"))


@pytest.mark.parametrize("backend", ["opencv", "pillow"])
def test_any_batch_channels_and_layout_reach_an_image_library(backend):
    needs(backend)
    cases = []
    for batch, channels in product([1, 2], [1, 3, 5]):
        for shape, layout in [([batch, 3, 4, channels], "NHWC"), ([batch, channels, 4], "NCW")]:
            cases.append(case("resize", shape, layout=layout, size=7, **LINEAR))
            cases.append(case("pad", shape, layout=layout, pad=[[1, 2], [3, 0]][: len(shape) - 2], value=-2.5))  # fmt: skip
    assert {result.verdict for result in results_on(backend, cases)} == {"ok"}


@pytest.mark.parametrize("backend", ["opencv", "pillow"])
def test_a_script_fails_exactly_where_the_library_does(session_of, backend):
    for made in [
        case("resize", [4], size=7, cubic_a=-1, **CUBIC),
        case("resize", [2, 5, 4, 3], layout="NHWC", size=[6, 9], **LINEAR),
        case("pad", [1, 2, 3, 3], layout="NCHW", pad=1, value=7),
    ]:
        assert len(script_agrees_with_verdict(session_of(backend), made).text.splitlines()) < 60
