import pytest

from padcheck.core.ranges import LARGEST_SIZE, LARGEST_STEP, Ranges
from padcheck.drivers.sweep.space import Space
from padcheck.ops.moulds import cast_case
from padcheck.ops.registry import OPS, build_case

STEPS = (1, LARGEST_STEP)
WIDEST = {
    "size": (1, LARGEST_SIZE),
    "sample_size": (1, LARGEST_SIZE),
    "filter": STEPS,
    "stride": STEPS,
    "dilation": STEPS,
    "pad": ("valid", "same", (LARGEST_STEP, LARGEST_STEP)),
    "output_padding": (0, LARGEST_STEP - 1),
}


def compare_with_validation(ranges, every):
    streams = Space(ranges).streams
    assert all(stream.seats for stream in streams)
    for stream in streams:
        for index in range(0, stream.length, every):
            cast, validated = cast_case(stream.keys(index)), build_case(stream.keys(index))
            assert cast == validated
            # Equality alone would let 7 pass for 7.0, which a call spells otherwise.
            assert repr(cast.field_values()) == repr(validated.field_values())
            assert cast.model_fields_set == validated.model_fields_set
            assert cast.file_keys() == validated.file_keys()


@pytest.mark.parametrize("op", OPS)
def test_a_cast_case_is_the_validated_one(op):
    compare_with_validation(Ranges(op=(op,), mixed=False), every=37)


@pytest.mark.parametrize("op", OPS)
def test_the_widest_ranges_take_no_one_axis_case_past_a_limit(op):
    compare_with_validation(Ranges(op=(op,), mixed=False, **WIDEST), every=1)
