"""One-axis cases that differ only in which axis it is are judged once, if they end alike."""

import numpy as np
import pytest

from padcheck.core.outcome import Outcome
from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.rows import Row, rows_of
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.ops.registry import OPS, traits_of


@pytest.mark.parametrize("op", OPS)
def test_twins_have_the_same_data_and_the_same_right_result(op):
    space = Space(Ranges(op=(op,), mixed=False))
    for number, stream in enumerate(space.streams):
        for start in range(0, stream.length, stream.twins * (stream.length // 900 + 1)):
            first, *others = space.cases(Chunk(number, start, start + stream.twins))
            right = first.answer(first.tensors())
            for (rank, axis), twin in zip(stream.seats[1:], others, strict=True):
                answer = twin.answer(twin.tensors())
                assert twin.rank == rank
                assert twin.tensors().x.tobytes() == first.tensors().x.tobytes()
                assert (answer is None) == (right is None)
                if answer:
                    assert twin.y_shape[2 + axis] == answer.values.size == right.values.size
                    assert (answer.undefined.ravel() == right.undefined.ravel()).all()
                    assert (answer.tolerance.ravel() >= right.tolerance.ravel()).all()
                    np.testing.assert_allclose(
                        answer.values.ravel(), right.values.ravel(), atol=1e-11
                    )


def groups_of(*rows):
    """Each row is one twin's result, laid along the axis that the twin varies."""
    ranges = Ranges(op=("adaptive_max_pool",), size=(2,), mixed=False)
    twins = Row(Space(ranges), 0, 0)
    outcomes = [
        Outcome.of(np.float32(row).reshape(case.y_shape)) if isinstance(row, list) else row
        for case, row in zip(twins.cases, rows, strict=True)
    ]
    return list(twins.ending_alike(list(range(len(rows))), outcomes))


def test_twins_that_all_end_alike_are_one_group():
    assert groups_of(*[[1, 2]] * 6) == [[0, 1, 2, 3, 4, 5]]
    refusals = [Outcome("error", message=f"bad size {n}") for n in range(6)]
    assert groups_of(*refusals) == [[0, 1, 2, 3, 4, 5]]


def test_a_rank_or_an_axis_that_differs_is_judged_apart():
    assert groups_of(*[[1, 2]] * 3, *[[1, 3]] * 3) == [[0], [1, 2], [3, 4, 5]]
    assert groups_of(*[[1, 2]] * 5, [1, 3]) == [[0], [1, 2], [3], [4], [5]]


def test_the_right_cells_on_the_wrong_axis_are_not_alike():
    turned = Outcome.of(np.float32([1, 2]).reshape(1, 1, 1, 2))
    assert groups_of([1, 2], [1, 2], turned, *[[1, 2]] * 3) == [[0], [1], [2], [3, 4, 5]]


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("ranks", [(1, 2, 3), (2, 3)])
def test_the_first_twins_traits_settle_the_others(op, ranks):
    wide = {
        "size": (1, 2, 3, 5, 9),
        "sample_size": (1, 2, 5),
        "filter": (1, 2, 5),
        "stride": (1, 3),
    }
    space = Space(Ranges(op=(op,), rank=ranks, mixed=False, **wide))
    for row in (row for chunk in space.chunks(1024) for row in rows_of(space, chunk)):
        assert row.traits == [traits_of(case) for case in row.cases]
