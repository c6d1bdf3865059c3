"""The shortcuts in reading and writing an axis give what the plain way does."""

import tracemalloc
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from helpers import case

from padcheck.core.coordinates import Coordinates
from padcheck.core.layer import Tensors
from padcheck.core.sampling import Taps, clamped
from padcheck.core.spread import MOST_REMEMBERED_CELLS, spread_of


@pytest.mark.parametrize("method", ["nearest", "linear", "cubic", "area", "gaussian"])
def test_an_axis_of_one_cell_is_skipped_only_where_that_changes_nothing(method):
    for size, cell in product([[1, 1], [1, 5]], [-3, np.inf, np.nan]):
        layer = case("resize", [1, size[1]], size=size, method=method).layer()
        x = plain = np.full((1, 1, *size), cell, np.float32)
        with np.errstate(all="ignore"):
            for axis, taps in enumerate(layer.taps, 2):
                plain = taps.read(plain, axis)
            np.testing.assert_array_equal(layer.forward(Tensors(x)), plain, strict=True)


def test_writing_adds_each_term_to_its_cell():
    generator = np.random.default_rng(0)
    taps = Taps(4, generator.integers(0, 4, (5, 3)), generator.normal(size=(5, 3)))
    y, plain = generator.normal(size=(2, 3, 5, 6)), np.zeros((2, 3, 4, 6))
    for output, tap in product(range(5), range(3)):
        plain[:, :, taps.cells[output, tap]] += y[:, :, output] * taps.weights[output, tap]
    assert np.array_equal(taps.write(y, 2), plain)


@pytest.mark.parametrize("size", [1, 7, 4096, 4097])
def test_clamping_is_clipping(size):
    cells = np.array([[-9, -1, 0], [size - 1, size, 2 * size]])
    assert np.array_equal(clamped(cells, size), cells.clip(0, size - 1))


@pytest.mark.parametrize("step", [Fraction(0), Fraction(-5, 3), Fraction(10**20 + 1, 10**20)])
def test_coordinates_are_those_of_fractions(step):
    places = [Fraction(1, 7) + number * step for number in range(9)]
    whole, part = Coordinates.exact(places[0], step, 9)
    assert whole.tolist() == [place // 1 for place in places]
    assert part.tolist() == [float(place % 1) for place in places]


@pytest.mark.parametrize("length", [3, MOST_REMEMBERED_CELLS + 1])
def test_a_spread_follows_the_cells_that_the_tensor_has_now(length):
    x = -2 * np.arange(1, length + 1, dtype=np.float32)[None, None]
    spread = spread_of(x)
    assert (spread.least, spread.peak, spread.is_finite) == (2, 2 * length, True)
    assert spread.finest_step == 1 / length
    x[0, 0, 1] = np.nan
    assert not spread_of(x).is_finite
    assert np.isnan(spread_of(x).peak)


def test_writing_takes_little_memory_beside_its_result():
    taps = case("resize", [256], size=512, method="cubic").layer().taps[0]
    y = np.ones((1, 16, 256, 512))
    tracemalloc.start()
    x = taps.write(y, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * x.nbytes
    np.testing.assert_allclose(x.sum(-1), 512)
