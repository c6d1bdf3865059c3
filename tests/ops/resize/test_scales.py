"""What a scale stands for, and what is said where floating point changes the size."""

import pytest
from helpers import case, needs, results_on
from pasting import pasted, problem_with


@pytest.mark.parametrize(
    ("size", "scale", "cells"),
    [(9, 1 / 3, 3), (9, 0.33333333, 2), (100, 0.29, 29), (49, 1 / 49, 1), (14, 2 / 7, 4)],
)
def test_a_scale_is_its_decimal_or_the_ratio_that_it_is_the_float_of(size, scale, cells):
    assert case("resize", [size], scale=scale, method="nearest").y_shape[2] == cells


@pytest.mark.heavy
def test_torch_is_blamed_only_where_its_product_falls_short():
    needs("torch")
    third, short = results_on("torch", [
        pasted("F.interpolate(x, scale_factor=0.3333333333333333)", [1, 1, 9]),
        pasted("F.interpolate(x, scale_factor=0.29)", [1, 1, 100]),
    ])  # fmt: skip
    assert third.verdict == "ok"
    assert short.message == "in floating point 100 × 0.29 comes out just below 29, so W has 28 cells, not 29"  # fmt: skip


@pytest.mark.heavy
def test_onnxs_first_resize_rounds_up_where_it_shrinks():
    call = "onnx.Resize(scales=[1, 1, {}, 0.6], opset=10)"
    shrinks = pasted(call.format(0.6), [1, 1, 2, 4], input="ramp")
    assert shrinks.answer(shrinks.tensors()).values.ravel().tolist() == [1, 3]
    assert results_on("onnxruntime", [shrinks])[0].verdict == "ok"
    assert "up on one axis and down on another" in problem_with(call.format(1.5), [1, 1, 2, 4])
