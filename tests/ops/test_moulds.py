import pytest

from padcheck.core.ranges import LARGEST_SIZE, LARGEST_STEP, Ranges
from padcheck.drivers.sweep.space import Chunk, Space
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
    space = Space(ranges)
    assert all(stream.seats for stream in space.streams)
    for stream in space.streams:
        for start in range(0, stream.length, every * stream.twins):
            for index, cast in enumerate(space.row(stream, start), start):
                assert_same(cast, build_case(stream.keys(index)))


def assert_same(cast, validated):
    assert cast == validated
    # Equality alone would let 7 pass for 7.0, which a call spells otherwise.
    assert repr(cast.field_values()) == repr(validated.field_values())
    assert cast.model_fields_set == validated.model_fields_set
    assert cast.file_keys() == validated.file_keys()
    for worked_out in ("x_shape", "y_shape", "has_output", "rank"):
        assert getattr(cast, worked_out) == getattr(validated, worked_out)


@pytest.mark.parametrize("op", OPS)
def test_a_cast_case_is_the_validated_one(op):
    compare_with_validation(Ranges(op=(op,), mixed=False), every=37)


@pytest.mark.parametrize("op", OPS)
def test_the_widest_ranges_take_no_one_axis_case_past_a_limit(op):
    compare_with_validation(Ranges(op=(op,), mixed=False, **WIDEST), every=1)


@pytest.mark.parametrize("ranks", [(2,), (3,), (2, 3)])
def test_twins_are_cast_from_a_first_one_of_any_rank(ranks):
    ranges = Ranges(op=tuple(OPS), rank=ranks, mixed=False, sample_size=(1, 2, 5))
    compare_with_validation(ranges, every=97)


def test_a_chunk_may_start_and_stop_within_a_row():
    space = Space(Ranges(op=("max_pool",), mixed=False))
    assert list(space.cases(Chunk(0, 4, 15))) == list(space.cases(Chunk(0, 0, 18)))[4:15]
