"""The quick ways to work out a window op agree with the plain ones, for every cause's variants."""

from dataclasses import replace
from itertools import product
from math import inf

import numpy as np
import pytest
from helpers import case

from padcheck.core.layer import ROUNDOFF, Answer
from padcheck.core.reading import Reading
from padcheck.core.windows import AdaptiveAxis
from padcheck.engine.diagnosis.readings import readings
from padcheck.ops.conv import reference as convolutions
from padcheck.ops.pool import reference as pools
from padcheck.ops.pool import tables

POOLS = ["max_pool", "avg_pool", "lp_pool", "pool_unpool", "adaptive_max_pool", "adaptive_avg_pool"]
ODD_NUMBERS = [0, np.nan, inf, -inf, 3e38, 1e-30]


def drawn_keys(op, rng):
    rank = int(rng.integers(1, 4))

    def each(low, high):
        return rng.integers(low, high, rank, endpoint=True).tolist()

    keys = {"op": op, "shape": [2, 2, *each(1, 7)], "layout": "NC" + "DHW"[-rank:]}
    keys["grad"] = rng.choice([None, None, "input", "weights" if "conv" in op else "input"])
    if op.startswith("adaptive"):
        return keys | {"size": each(1, 9)}
    pairs = [*zip(each(0, 2), each(0, 2), strict=True)]
    keys |= {"filter": each(1, 5 if rank == 1 else 3), "stride": each(1, 3), "dilation": each(1, 2)}
    keys["pad"] = ["valid", "same", pairs][rng.integers(3)]
    if "conv" in op:
        return keys | {"groups": int(rng.integers(1, 3)), "out_channels": 4}
    own = {
        "avg_pool": {"count_pad": bool(rng.integers(2))},
        "lp_pool": {"p": rng.choice([1, 2, 3])},
    }
    return keys | {"ceil": bool(rng.integers(2))} | own.get(op, {})


def drawn(op, count=24):
    """Cases with a few of their readings, on data with many ties, and sometimes odd numbers."""
    rng = np.random.default_rng(0)
    while count:
        try:
            made = case(
                **{key: each for key, each in drawn_keys(op, rng).items() if each is not None}
            )
        except ValueError:
            continue
        if not made.has_output:
            continue
        count -= 1
        parts = {}
        for name, part in made.tensors()._asdict().items():
            if part is not None:
                parts[name] = rng.choice([-3, -1, 2, 5, 7], part.shape).astype(np.float32)
                if rng.random() < 0.4:
                    parts[name].flat[rng.integers(part.size)] = rng.choice(ODD_NUMBERS)
        data, others = made.tensors()._replace(**parts), list(readings(made))
        some = [others[number] for number in rng.permutation(len(others))[:4]]
        for reading in (Reading((), made.layer(), ""), *some):
            yield made, data, reading


@pytest.mark.parametrize("op", [*POOLS, "conv", "conv_transpose"])
def test_tables_and_patches_give_what_the_loops_give(op, monkeypatch):
    def worked_out():
        answers = [reading.answer(made, data) for made, data, reading in drawn(op)]
        return [(each.values, *each.layer.slack(each.data, each.grad)) for each in answers if each]

    quick = worked_out()
    monkeypatch.setattr(tables, "MOST_GATHERED", 0)
    monkeypatch.setattr(convolutions, "MOST_PATCH_CELLS", 0)
    monkeypatch.setattr(pools, "MODERATE", 1)  # No data then passes for safely within range.
    assert len(quick) >= 24
    for ours, (values, undefined, tolerance) in zip(quick, worked_out(), strict=True):
        assert (ours[1] == undefined).all()
        is_near = np.isclose(ours[0], values, rtol=1e-12, atol=1e-6 * tolerance, equal_nan=True)
        assert (is_near | undefined).all()
        np.testing.assert_allclose(ours[2][~undefined], tolerance[~undefined], rtol=1e-9)


@pytest.mark.parametrize("op", POOLS)
def test_no_tolerance_of_a_pool_is_past_its_quick_bound(op):
    bounded = 0
    for made, data, reading in drawn(op):
        answer = reading.answer(made, data)
        if answer and answer.most_tolerance < inf:
            undefined, tolerance = answer.layer.slack(data, None)
            assert (answer.undefined == undefined).all()
            widest = tolerance + ROUNDOFF * np.nan_to_num(abs(answer.values), posinf=0)
            assert (widest[~undefined] <= answer.most_tolerance).all()
            bounded += 1
    assert bounded >= 5


def test_a_norm_that_float32_cannot_hold_is_undefined_though_its_cells_are_moderate():
    made = case(op="lp_pool", shape=[3], filter=1, stride=1, p=20, input=[0.01, 1, 100])
    assert Answer(made.layer(), made.tensors()).undefined.ravel().tolist() == [True, False, True]


def test_the_longest_adaptive_window_is_known_without_listing_them():
    for size, windows in product(range(1, 25), repeat=2):
        starts, stops = (axis := AdaptiveAxis(size, windows, 0)).bounds()
        assert axis.most_cells() == (stops - starts).max()


def test_a_layer_with_other_axes_keeps_the_rest():
    layer = case(op="avg_pool", shape=[5], filter=2, stride=1, count_pad=True).layer()
    axes = tuple(layer.axes[0].shifted()[:1])
    assert layer.with_axes(axes) == replace(layer, axes=axes) != layer
