"""Each pattern, on a backend that is the reference with one thing done to its data."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import case

from padcheck.core.outcome import Outcome
from padcheck.core.trial import Prepared
from padcheck.engine.diagnosis.inquiry import diagnose
from padcheck.engine.diagnosis.suspects import suspect

CONV = case("conv", [1, 3, 4, 5], layout="NCHW", filter=[2, 3], out_channels=4, bias=[1, 2, 3, 4])
MEAN = case("avg_pool", [2, 2, 4, 9], layout="NCHW", filter=2, stride=1)
MAXIMUM = case("max_pool", [1, 2, 4, 6], layout="NCHW", filter=2, stride=2)


def right(made, data):
    return made.answer(data).values.copy()


def diagnosis(made, kernel, most_impulses=2048):
    def ask(case, data):
        return Outcome.of(kernel(case, data).astype(np.float32))

    prepared = Prepared.of(made)
    return diagnose(prepared.ending_in(ask(made, prepared.data)), ask, most_impulses)


def unwritten_tail(made, data):
    y = right(made, data)
    y[..., y.shape[-1] // 5 * 5 :] = 0
    return y


def weights_wrap(made, data):
    return right(made, data._replace(w=data.w[np.arange(len(data.w)) % 2]))


def weights_as_hwio(made, data):
    o, i, h, w = data.w.shape
    return right(made, data._replace(w=data.w.reshape(h, w, i, o).transpose(3, 2, 0, 1)))


def bias_twice(made, data):
    return right(made, data._replace(bias=2 * data.bias))


def last_channel_skipped(made, data):
    x = data.x.copy()
    x[:, -1] = 0
    return right(made, data._replace(x=x))


def first_image_only(made, data):
    return right(made, data._replace(x=data.x[[0] * len(data.x)]))


def channels_reversed(made, data):
    return right(made, data._replace(x=data.x[:, ::-1]))


def never_cleared(made, data):
    return right(made, data).cumsum(1)


def floor_of_minus_one(made, data):
    return np.maximum(right(made, data), -1)


def second_channel_halved(made, data):
    y = right(made, data)
    y[:, 1] /= 2
    return y


@pytest.mark.parametrize(
    ("made", "kernel", "says"),
    [
        (MEAN, unwritten_tail, "the output cells at W=5 to 7 read no input cell, and hold 0"),
        (CONV, weights_wrap, "the output cells at C=2, 3 read the right cells, and use the weights at out - 2; on an input of 2×5×7×10 with out_channels 7, the output cells at C=2 to 6 read the right cells, and use the weights at out modulo 2"),
        (CONV, weights_as_hwio, "all output cells read the right cells, and use the weights as if they were stored [H, W, in, out]"),
        (CONV, bias_twice, "all output cells read the right cells, and get their bias or other constant 2 times"),
        (CONV, last_channel_skipped, "all output cells leave out the input cells at C=2"),
        (MEAN, first_image_only, "the output cells at N=1 hold the right result of the cell at N=0 in place of N=1"),
        (CONV, channels_reversed, "all output cells read the right cells, and use the weights at in counted from its end"),
        (MEAN, never_cleared, "the output cells at C=1 also take in the result of the cell before them on C"),
        (MAXIMUM.changed(input=list(range(-40, 8))), floor_of_minus_one, "all output cells read the right cells, and never fall below -1"),
        (MEAN, second_channel_halved, "the output cells at C=1 read the right cells, and are scaled by 0.5: N=0 C=1 H=0 W=0 divides by 8, not 4"),
        (MEAN.changed(grad="input"), second_channel_halved, "the gradient cells at C=1 read the right cells, and are scaled by 0.5: N=0 C=1 H=0 W=0 divides by 8, not 4"),
    ],
)  # fmt: skip
def test_a_fault_with_no_name_is_described(made, kernel, says):
    found = diagnosis(made, kernel)
    assert (found.causes, found.sentence) == (("measured",), says)


def test_an_output_that_no_map_gives_stays_unknown_and_says_where():
    def sine_of_one_channel(made, data):
        y = right(made, data)
        y[:, 1] = np.sin(y[:, 1])
        return y

    found = diagnosis(MEAN, sine_of_one_channel)
    assert found.causes == ("unknown",)
    assert found.sentence.endswith("the output cells at C=1 are wrong")


def test_an_output_that_differs_between_calls_is_not_described():
    noise = np.random.default_rng(0)
    found = diagnosis(MEAN, lambda made, data: right(made, data) + noise.integers(1, 99))
    assert (found.causes, found.gist) == (("unknown",), "results differ from call to call")


def test_a_large_case_is_measured_on_a_smaller_one_that_fails_too():
    large = case("avg_pool", [1, 2, 64, 64], layout="NCHW", filter=2, stride=1)
    found = diagnosis(large, second_channel_halved, most_impulses=256)
    assert found.sentence.startswith("on an input of 1×2×")
    assert "at C=1 read the right cells, and are scaled by 0.5" in found.sentence


def test_a_cause_that_fits_only_by_chance_is_not_named():
    def divides_by_height_squared(made, data):
        return right(made, data) * made.filter[1] / made.filter[0]

    keys = {"filter": [2, 3], "stride": [2, 3], "pad": [[0, 1], [0, 1]], "count_pad": True}
    found = diagnosis(
        case("avg_pool", [2, 4, 4, 2], layout="NCHW", **keys), divides_by_height_squared
    )
    assert found.causes in (("geometry",), ("measured",))
    assert "divisor 4 (right: 6)" in found.sentence or "divides by 4, not 6" in found.sentence


def drops_last_column(made, data):
    return right(made, data)[..., :-1]


def first_bias_for_all(made, data):
    return right(made, data._replace(bias=data.bias[:1].repeat(len(data.bias))))


def pads_of_the_other_axis(made, data):
    return right(made.changed(pad=made.pad[::-1]), data)


@pytest.mark.parametrize(
    ("made", "kernel"),
    [
        (case("max_pool", [1, 2, 8, 8], layout="NCHW", filter=3, stride=2, ceil=True), drops_last_column),
        (case("max_pool", [3], filter=2, stride=2, ceil=True), drops_last_column),
        (case("conv", [6], filter=2, pad=[[0, 1]]), drops_last_column),
        (case("conv", [1, 2, 5], layout="NCW", filter=2, out_channels=4, bias=[0, 1, 2, 3]), first_bias_for_all),
        (case("pad", [6, 8], pad=[[1, 2], [2, 1]]), pads_of_the_other_axis),
        (case("pad", [8], pad=[[0, 1]], mode="reflect"), lambda made, data: np.where(np.arange(made.y_shape[2]) < made.y_shape[2] // 8 * 8, right(made, data), 0)),
    ],
)  # fmt: skip
def test_a_coincidence_of_the_case_names_no_cause(made, kernel):
    assert diagnosis(made, kernel).causes in (("geometry",), ("measured",))


def test_numbered_weights_and_rounding_are_not_taken_for_a_factor():
    pointwise = case("conv", [1, 1, 3], layout="NCW", filter=1, out_channels=3)
    assert "the cell at C=0 in place of C=2" in diagnosis(pointwise, weights_wrap).sentence
    mean = case("avg_pool", [3], input=[1, 2, 4], filter=3, stride=3)
    halved = diagnosis(mean, lambda made, data: right(made, data).astype(np.float16))
    assert halved.causes == ("low-precision",)


def changing(change):
    return lambda made, data: change(right(made, data))


def as_if(**keys):
    return lambda made, data: made.changed(**keys).layer().compute(data, made.grad)


def with_axes(**numbers):
    def kernel(made, data):
        axes = tuple(axis._replace(**numbers) for axis in made.axes)
        return replace(made.layer(), axes=axes).compute(data, made.grad)

    return kernel


def minimum(made, data):
    return -right(made, data._replace(x=-data.x))


def input_read_channels_last(made, data):
    x = data.x.reshape(len(data.x), *data.x.shape[2:], -1)
    return right(made, data._replace(x=np.moveaxis(x, -1, 1)))


def bias_turned(made, data):
    return right(made, data._replace(bias=np.roll(data.bias, 1)))


def previous_group(made, data):
    groups = data.x.reshape(len(data.x), made.groups, -1)
    x = groups[:, np.maximum(np.arange(made.groups) - 1, 0)].reshape(data.x.shape)
    return right(made, data._replace(x=x))


def first_image_for_each_box(made, data):
    return right(made.changed(box_indices=None), data)


def repeats_last_column(made, data):
    y = right(made, data)
    return np.concatenate([y, y[..., -1:]], -1)


UNPOOL = case("pool_unpool", [1, 2, 4, 6], layout="NCHW", filter=2, stride=2, pass_size=True)
CUBES = case("lp_pool", [1, 1, 5, 6], layout="NCHW", filter=2, stride=1, p=3)


@pytest.mark.parametrize(
    ("made", "kernel", "says", "gist"),
    [
        (CONV, changing(lambda y: y * 0), "read no input cell, and hold 0", "every output cell is 0"),
        (MEAN, changing(lambda y: y * np.nan), "all output cells are NaN", "every output cell is NaN"),
        (CONV, weights_wrap, "use the weights at out - 2", "some output channels use other channels' weights"),
        (CONV, bias_turned, "get the bias at C - 1, wrapping round", "output cells get another channel's bias"),
        (CONV, input_read_channels_last, "as if it were stored [H, W, C]", "output cells read the input in the wrong layout"),
        (CONV, changing(lambda y: y.clip(-128, 127)), "at least -128 and at most 127", "output cells are clamped"),
        (MEAN, changing(np.floor), "rounded down", "output cells are rounded down to whole numbers"),
        (MAXIMUM, changing(lambda y: y + 3), "off by a constant of 3", "output cells are off by a constant"),
        (MAXIMUM, second_channel_halved, "at C=1 are scaled by 0.5", "some output channels are scaled wrongly"),
        (MAXIMUM, minimum, "minimum", "output cells hold their window's minimum, not its maximum"),
        (CUBES, changing(lambda y: y**3), "to the power 3", "output cells hold a power or root of their right value"),
        (CUBES, as_if(p=2), "the right one for p: 2", "p is ignored"),
        (UNPOOL, changing(lambda y: np.roll(y, 1, -1)), "land at W + 1", "kept values land in the wrong cells"),
        (UNPOOL, changing(lambda y: np.where(y, y, -1)), "hold -1, not 0", "the cells between kept values aren't 0"),
        (MAXIMUM, drops_last_column, "the length of W is 1 cell too short", "the output is too short"),
        (MEAN.changed(filter=3), lambda made, data: as_if(stride=list(made.filter))(made, data), "is as if stride is taken from filter", "the output is sized as if stride is taken from filter"),
        (MAXIMUM, with_axes(stride=1), "W has stride 1 (right: 2)", "windows step by the wrong stride"),
        (MAXIMUM.changed(grad="input"), with_axes(stride=1), "W has stride 1 (right: 2)", "windows step by the wrong stride"),
    ],
)  # fmt: skip
def test_a_fault_has_a_gist_without_the_cases_numbers(made, kernel, says, gist):
    found = diagnosis(made, kernel)
    assert found.causes in (("geometry",), ("measured",))
    assert says in found.sentence
    assert found.gist == gist


def test_a_tiny_case_has_the_gist_of_a_roomy_one():
    def last_bias_dropped(made, data):
        return right(made, data._replace(bias=np.r_[data.bias[:-1], 0]))

    tiny = case("conv", [1], filter=1, bias=[5])
    gists = {diagnosis(made, last_bias_dropped).gist for made in (tiny, CONV)}
    assert gists == {"some output channels lack their bias or other constant"}


@pytest.mark.parametrize(
    ("made", "kernel", "lookalike"),
    [
        (case("conv", [1, 2, 3], layout="NCW", filter=2, groups=2), previous_group, "channels-of-first-group"),
        (case("conv", [5], filter=2, dilation=2), lambda made, data: as_if(dilation=max(made.dilation[0] - 1, 1))(made, data), "dilation-ignored"),
        (case("max_pool", [1, 4], filter=[1, 3], stride=2, pad=1), repeats_last_column, "size-from-first-axis"),
        (case("conv", [3, 4], filter=2, pad=[[0, 1], [1, 0]]), lambda made, data: as_if(pad=[made.pairs[0]] * 2)(made, data), "pads-swapped"),
        (case("crop_and_resize", [2, 1, 2, 2], layout="NCHW", boxes=[0, 0, 1, 1], box_indices=[1], size=2), first_image_for_each_box, "box-index-ignored"),
    ],
)  # fmt: skip
def test_a_cause_that_gives_the_same_numbers_only_on_this_case_is_not_named(
    made, kernel, lookalike
):
    prepared = Prepared.of(made)
    trial = prepared.ending_in(Outcome.of(kernel(made, prepared.data).astype(np.float32)))
    assert lookalike in suspect(trial, ask=None, search=False).causes
    assert diagnosis(made, kernel).causes in (("geometry",), ("measured",))


@pytest.mark.parametrize(("size", "is_named"), [(3, False), (30, True)])
def test_where_only_one_case_fails_it_needs_enough_cells_for_a_name(size, is_named):
    def flips_at_one_size(made, data):
        is_hit = made.x_shape[2:] == (size,) and made.filter == (2,)
        return right(made, data._replace(w=data.w[..., ::-1]) if is_hit else data)

    found = diagnosis(case("conv", [size], filter=2), flips_at_one_size)
    assert found.causes == (("filter-flipped",) if is_named else ("measured",))
