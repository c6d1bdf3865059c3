"""Resize's filters and sizing rules: their values, their keys, and what is said of a wrong one."""

from math import cos, exp, pi, sin

import numpy as np
import pytest
from helpers import case, reference

from padcheck.core.errors import BadInput
from padcheck.core.outcome import Outcome
from padcheck.core.trial import Trial
from padcheck.core.verdict import judge
from padcheck.engine.diagnosis.inquiry import diagnose
from padcheck.formats.cases.load import case_from_keys
from padcheck.ops.registry import op_of
from padcheck.ops.resize.reference import FILTER_METHODS


def sinc(x):
    return sin(pi * x) / (pi * x) if x else 1


def mitchell(x, b=1 / 3, c=1 / 3):
    if x < 1:
        return (12 - 9 * b - 6 * c) * x**3 + (-18 + 12 * b + 6 * c) * x**2 + 6 - 2 * b
    return (-b - 6 * c) * x**3 + (6 * b + 30 * c) * x**2 - (12 * b + 48 * c) * x + 8 * b + 24 * c


KERNELS = {
    **{f"lanczos{n}": (n, lambda x, n=n: sinc(x) * sinc(x / n)) for n in (3, 4, 5)},
    "box": (0.5, lambda x: 1),
    "hamming": (1, lambda x: sinc(x) * (0.54 + 0.46 * cos(pi * x))),
    "gaussian": (1.5, lambda x: exp(-2 * x * x)),
    "mitchell": (2, mitchell),
}


def by_loops(row, outputs, method, antialias, exclude_outside):
    radius, kernel = KERNELS[method]
    step = len(row) / outputs
    width = max(step, 1) if antialias else 1
    for i in range(outputs):
        total = weights = 0
        for cell in range(-20, len(row) + 20):
            distance = abs(cell + 0.5 - (i + 0.5) * step) / width
            if distance < radius and (0 <= cell < len(row) or not exclude_outside):
                total += kernel(distance) * row[min(max(cell, 0), len(row) - 1)]
                weights += kernel(distance)
        yield total / weights


@pytest.mark.parametrize("method", FILTER_METHODS)
def test_a_filter_agrees_with_plain_loops(method):
    row = [3, -1, 4, 1, -5, 9, 2]
    for outputs in (3, 11):
        for flags in [(False, False), (False, True), (True, False), (True, True)]:
            keys = {"method": method, "antialias": flags[0], "exclude_outside": flags[1]}
            expected = list(by_loops(row, outputs, method, *flags))
            assert reference("resize", [7], input=row, size=outputs, **keys) == pytest.approx(expected)  # fmt: skip


@pytest.mark.parametrize("method", FILTER_METHODS)
def test_a_filters_gradient_is_its_adjoint(method):
    made = case("resize", [5, 9], size=[8, 4], method=method, antialias=True, grad="input")
    data = made.tensors()
    forward = np.vdot(made.layer().forward(data), data.dy)
    assert np.vdot(made.answer(data).values, data.x) == pytest.approx(forward)


@pytest.mark.parametrize(
    ("shape", "keys", "values"),
    [
        ([3], {"size": 2, "method": "box", "antialias": True}, [1.5, 3]),
        ([2], {"size": 1, "method": "box"}, [2]),
        ([2], {"size": 4, "method": "box", "coordinates": "asymmetric", "exclude_outside": True}, [1, 2, 2, 2]),
        ([4], {"scale": 0.6, "method": "linear", "coordinates": "half_pixel_symmetric"}, [5 / 3, 10 / 3]),
        ([3], {"scale": 0.6, "method": "linear", "round_size": True}, [4 / 3, 3]),
        ([5], {"scale": 0.5, "method": "linear", "round_size": True}, [1.5, 3.5]),
        ([3], {"scale": 0.5, "method": "area", "round_size": True}, [1.5, 3]),
        ([2, 3], {"size": [1, 9], "method": "linear", "keep_aspect": "not_larger"}, [3, 4.5]),
    ],
)  # fmt: skip
def test_a_ramp_gives(shape, keys, values):
    assert np.ravel(reference("resize", shape, input="ramp", **keys)) == pytest.approx(values)


def read(shape=(4, 6), **keys):
    return case_from_keys({"op": "resize", "shape": shape, **keys})


def test_frameworks_spellings():
    assert read(size=2, mode="mitchellcubic").method == "mitchell"
    assert read(size=2, mode="bilinear", align_corners="True").coordinates == "align_corners"
    assert read(size=2, mode="bilinear", align_corners=False).coordinates == "half_pixel"
    assert read(size=8, mode="linear", keep_aspect_ratio_policy="not_smaller").y_shape[2:] == (8, 12)  # fmt: skip
    exact = read(size=2, mode="nearest-exact")
    assert (exact.method, exact.coordinates, exact.nearest) == ("nearest", "half_pixel", "round_up")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"size": 2, "method": "LANCZOS"}, r"lanczos3 \(Pillow's\), lanczos4 \(OpenCV's\)"),
        ({"size": 2, "method": "nearest-exact", "nearest": "floor"}, "means nearest: round_up"),
        ({"size": 2, "method": "nearest-exact", "align_corners": True}, "means coordinates: half_pixel"),
        ({"size": 2, "method": "linear", "align_corners": True, "coordinates": "asymmetric"}, "keep one"),
        ({"size": 2, "method": "linear", "round_size": True}, "applies only to scale"),
        ({"scale": 2, "method": "linear", "keep_aspect": "not_larger"}, "applies only to size"),
        ({"shape": [1, 9], "size": 1, "method": "linear", "keep_aspect": "not_larger"}, "size: no output"),
        ({"shape": [3], "size": 2**24 + 1, "method": "linear"}, "16,777,217 cells, past the limit"),
    ],
)  # fmt: skip
def test_what_is_unclear_is_refused(keys, words):
    with pytest.raises(BadInput, match=words):
        read(**keys)


@pytest.mark.parametrize("method", ["nearest", "linear", "cubic", "area", *FILTER_METHODS])
def test_an_axis_may_be_as_long_as_the_stated_limit(method):
    assert read([3], size=2**24, method=method).y_shape == (1, 1, 2**24)
    assert read([2**24], size=1, method=method, antialias=True).y_shape == (1, 1, 1)


def test_a_long_axis_is_worked_out_in_blocks():
    size = 2**18 + 4
    made = case("resize", [size], size=2, method="box", antialias=True)
    data = made.tensors()
    assert made.answer(data).values.ravel() == pytest.approx(data.x.reshape(2, -1).mean(1, float))


def test_each_new_value_is_one_that_a_kernel_asks_for():
    def asked(**keys):
        made = read(**{"method": "linear"} | keys)
        return [feature for feature in made.opt_ins if getattr(made, feature)]

    assert asked(size=2, align_corners=True, keep_aspect="stretch") == []
    assert [asked(size=2, method=method) for method in FILTER_METHODS] == [[m] for m in FILTER_METHODS]  # fmt: skip
    assert asked(size=2, keep_aspect="not_larger") == ["keeps_aspect"]
    assert asked(scale=2, round_size=True, coordinates="half_pixel_symmetric") == ["half_pixel_symmetric", "round_size"]  # fmt: skip


def outcome_of(made, data):
    values = made.layer().forward(data).astype(np.float32)
    return Outcome("output", shape=values.shape, values=values)


def test_the_tolerance_tells_near_filters_apart_on_a_real_image():
    made = case("resize", [300, 2], size=[224, 2], method="lanczos5")
    data = made.tensors()
    answer = made.answer(data)
    assert judge(answer, outcome_of(made, data)) == "ok"
    assert judge(answer, outcome_of(made.changed(method="lanczos4"), data)) == "value"
    assert answer.tolerance.max() < 2e-3 * abs(data.x).max()


SYMMETRIC = {"scale": 0.7, "coordinates": "half_pixel_symmetric"}


@pytest.mark.parametrize(
    ("keys", "done", "cause", "words"),
    [
        ({"size": 5, "method": "lanczos3"}, {"method": "lanczos4"}, "other-filter", "lanczos4, not lanczos3"),
        ({"size": 5, "method": "mitchell"}, {"antialias": True}, "antialias-differs", "widens"),
        ({"size": 13, "method": "lanczos3"}, {"exclude_outside": True}, "edge-weights", "left out"),
        ({**SYMMETRIC, "method": "nearest"}, {"coordinates": "half_pixel"}, "coordinate-rule", "not half_pixel_symmetric"),
        ({"scale": 0.7, "round_size": True, "method": "linear"}, {"round_size": None}, "size-rounding-rule", "rounded down: W has 9 cells, not 10"),
        ({"size": 5, "keep_aspect": "not_larger", "method": "linear"}, {"keep_aspect": None}, "aspect-ignored", "stretches"),
    ],
)  # fmt: skip
def test_a_wrong_rule_is_named(keys, done, cause, words):
    made = case("resize", [9, 14], **keys)
    data = made.tensors()

    def ask(asked, given):
        return outcome_of(asked.changed(**done), given)

    found = diagnose(Trial(made, data, made.answer(data), ask(made, data)), ask)
    assert (found.causes, found.alternatives) == ((cause,), ())
    assert words in found.sentence


def test_ports_find_the_plain_keys_that_say_the_same():
    def ported(made):
        steps = [recipe.program[-1].case for recipe in op_of(made).ports(made)]
        return [step.settings() for step in steps if step.op == "resize"]

    fitted = case("resize", [4, 8], size=4, keep_aspect="not_larger", method="linear")
    assert {"size": [2, 4], "method": "linear"} in ported(fitted)
    boxed = case("resize", [6], size=2, method="box", antialias=True)
    assert {"size": 2, "method": "area"} in ported(boxed)


def test_a_cell_within_rounding_of_a_gaussians_cut_off_may_count():
    (axis,) = case("resize", [969], size=580, method="gaussian", antialias=True).axes
    at, largest = axis.samples(), axis.largest_weights().weights
    for nudge in np.linspace(-2e-4, 2e-4, 9):
        assert (axis.taps_at(at._replace(part=at.part + nudge), spare=1).weights <= largest).all()
