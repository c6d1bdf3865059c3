from itertools import product
from math import prod

import numpy as np
import pytest
from helpers import case
from hypothesis import given
from hypothesis import strategies as st

from padcheck.core.regions import region_around
from padcheck.drivers.exhibits.exhibit import first_difference
from padcheck.drivers.exhibits.windows import windows_of

LINEAR = [
    ("conv", {"filter": [2, 3], "stride": 2, "dilation": [2, 1], "pad": "same", "weights": "ones"}),
    ("conv_transpose", {"filter": [2, 3], "stride": [3, 2], "pad": 1, "weights": "ones"}),
    ("avg_pool", {"filter": 3, "stride": 2, "pad": 1, "ceil": True}),
    ("adaptive_avg_pool", {"size": [3, 2]}),
    ("pad", {"pad": [[2, 1], [-1, 2]], "mode": "reflect"}),
    ("pad", {"pad": 1}),
    ("resize", {"size": [7, 3], "method": "cubic"}),
    ("resize", {"size": [2, 9], "method": "linear", "antialias": True}),
    ("crop_and_resize", {"boxes": [[-0.3, 0.1, 0.8, 1.4], [0, 0, 1, 1]], "size": [4, 3]}),
]


def everything(shape):
    return tuple(map(range, shape))


def drawn(windows, cell, shape):
    """The weight of each cell of the source, by the picture. It is 1 where the picture has none."""
    source, axes = windows[cell[0]]
    along = [axis.windows[index] for axis, index in zip(axes, cell[2:], strict=True)]
    pairs = [zip(each.positions, each.weights or [1] * len(each.positions), strict=True) for each in along]  # fmt: skip
    weights = np.zeros(shape)
    for (row, down), (column, across) in product(*pairs):
        if 0 <= row < shape[2] and 0 <= column < shape[3]:
            weights[source, 0, row, column] = down * across
    return weights, any(each.weights for each in along)


@pytest.mark.parametrize("grad", [None, "input"])
@pytest.mark.parametrize(("op", "keys"), LINEAR)
def test_a_window_has_just_the_cells_that_move_the_result(op, keys, grad):
    boxes = {"box_indices": [0, 1] if grad else [1, 0]} if "boxes" in keys else {}
    made = case(op, [2, 1, 4, 5], layout="NCHW", grad=grad, **keys, **boxes)
    data, (source, shape) = made.tensors(), (made.y_shape, made.x_shape)[:: 1 if grad else -1]
    impulses = np.eye(prod(source)).reshape(-1, *source)
    responses = np.array([made.answer(data._replace(**{"dy" if grad else "x": each})).values for each in impulses])  # fmt: skip
    windows = windows_of(made, made.layer(), everything(shape))
    for cell in np.ndindex(shape):
        true = responses[(..., *cell)].reshape(source)
        weights, has_weights = drawn(windows, cell, source)
        assert np.allclose(weights, true, atol=1e-4) if has_weights else ((true != 0) == weights).all()  # fmt: skip


def test_an_unpools_cell_gets_the_windows_that_hold_it():
    made = case("pool_unpool", [8], filter=3, stride=2)
    ((_, (axis,)),) = windows_of(made, made.layer(), everything(made.x_shape))
    assert [each.positions for each in axis.windows[1:3]] == [[0, 1, 2], [0, 1, 2, 3, 4]]
    assert axis.windows[7].positions == []


def test_no_window_is_drawn_where_a_cell_has_several():
    weights = case("conv", [5], filter=2, grad="weights")
    boxes = case("crop_and_resize", [4, 4], boxes=[[0, 0, 1, 1]] * 2, size=2, grad="input")
    assert [windows_of(each, each.layer(), everything(each.x_shape)) for each in (weights, boxes)] == [None, None]  # fmt: skip


@given(st.lists(st.integers(1, 90), min_size=3, max_size=5), st.integers(1, 5000), st.data())
def test_a_region_has_its_cell_and_is_whole_where_there_is_room(shape, most, data):
    cell = [data.draw(st.integers(0, size - 1)) for size in shape]
    region = region_around(cell, tuple(shape), most)
    for index, span, size in zip(cell, region, shape, strict=True):
        assert 0 <= span.start <= index < span.stop <= size
    cells = prod(map(len, region))
    assert cells == prod(shape) if prod(shape) <= most else cells <= most


def test_shapes_are_shown_where_they_part_on_the_first_axis_that_differs():
    assert first_difference([(1, 3, 15, 12), (1, 3, 14, 11)], None) == (0, 0, 14, 0)
