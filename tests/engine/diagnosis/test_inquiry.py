import pytest
from helpers import case, results_on, write

from padcheck.core.outcome import Outcome
from padcheck.core.trial import Prepared
from padcheck.engine.diagnosis.inquiry import diagnose
from padcheck.engine.judge import live_result, stated_results

STRIDE_OVER_FILTER = {"filter": 1, "stride": 4, "pad": "same"}
PADDED = {"filter": 3, "stride": 2, "pad": 1}


@pytest.fixture
def on(any_kernel):
    def result(function, made):
        any_kernel.backend.function = function
        return live_result(made, any_kernel)

    return result


@pytest.mark.parametrize(
    ("function", "op", "shape", "keys", "words"),
    [
        ("same_unclamped", "conv", [8], STRIDE_OVER_FILTER, "total padding on W is -3 and isn't clamped, so every window starts 2 cells late"),
        ("same_wrong_side", "avg_pool", [6, 6], {"filter": 2, "stride": 1, "pad": "same"}, "(likewise on W)"),
        ("same_ignores_dilation", "conv", [7], {"filter": 3, "dilation": 2, "pad": "same"}, "[1, 1] for [2, 2]"),
        ("ceil_ignored", "max_pool", [4, 4], {"filter": 3, "stride": 2, "ceil": True}, "H has length 1, not 2"),
        ("ceil_ignored", "max_pool", [2], {"filter": 3, "stride": 2, "ceil": True}, "the call is refused"),
        ("ceil_forced", "max_pool", [2], {"filter": 3, "stride": 2}, "where only whole windows count"),
        ("size_truncated", "max_pool", [2], {"filter": 3, "stride": 2}, "toward zero"),
        ("ceil_keeps_outside_window", "max_pool", [4], {"filter": 1, "stride": 2, "ceil": True}, "starts at W=4"),
        ("ceil_repads", "max_pool", [4, 4], {"filter": 3, "stride": 2, "ceil": True}, "one cell early"),
        ("divisor_counts_padding", "avg_pool", [5], PADDED, "counts 3 cells on that axis, not 2"),
        ("divisor_skips_padding", "avg_pool", [5], PADDED | {"count_pad": True}, "counts 2 cells"),
        ("divisor_counts_overhang", "avg_pool", [4], PADDED | {"count_pad": True, "ceil": True}, "W=2"),
        # On these inputs the two give the same output, so only probes can tell them apart.
        ("max_pads_with_zero", "max_pool", [5], PADDED | {"input": [-1, -2, 3, 4, 5]}, "window W=0"),
        ("max_starts_at_zero", "max_pool", [5], PADDED | {"input": [-1, -2, 3, 4, 5]}, "starts at 0"),
        ("filter_flipped", "conv", [5, 5], {"filter": [1, 3]}, "3 weights on W"),
        ("dilation_ignored", "conv", [9], {"filter": 2, "dilation": 3}, "3 apart"),
        ("pads_swapped", "conv", [5], {"filter": 2, "pad": [[2, 0]]}, "[0, 2], not [2, 0]"),
    ],
)  # fmt: skip
def test_a_planted_fault_gets_its_cause(on, function, op, shape, keys, words):
    result = on(function, case(op, shape, **keys))
    assert (result.cause, result.other_causes) == (function.replace("_", "-"), ())
    assert result.kind == "unspecified"
    assert words in result.message


def test_a_fault_may_sit_on_one_axis(on):
    result = on("same_unclamped_on_last_axis", case("max_pool", [8, 8], **STRIDE_OVER_FILTER))
    assert result.message == "total padding on W is -3 and isn't clamped, so every window starts one cell late"  # fmt: skip


def test_causes_that_nothing_separates_are_all_named():
    stated = {"old": {"values": [0, 4, 5]}}
    made = case("max_pool", [5], input=[-1, -2, 3, 4, 5], observed=stated, **PADDED)
    (result,) = stated_results(Prepared.of(made))
    assert (result.cause, *result.other_causes) == ("max-pads-with-zero", "max-starts-at-zero")


@pytest.mark.parametrize("tipped", [(1,), (7,), (1, 7), (4, 7)])
def test_tipped_ties_are_never_measured_as_another_step(tmp_path, tipped):
    cells = [cell - (i in tipped) for i, cell in enumerate([1, 5, 8, 11, 15, 18, 21, 25, 28])]
    source = f"def resize(case, x, weights):\n    return x[..., {cells}]"
    spec = f"mine={write(tmp_path / 'k.py', source)}:resize"
    (result,) = results_on(spec, [case("resize", [30], size=9, method="nearest")])
    assert set(result.causes) & {"tie-rounding", "measured"}


def test_colour_codes_are_left_out_of_a_refusal(tmp_path):
    source = 'def conv(case, x, weights):\n    raise ValueError("\\x1b[1mtoo short\\x1b[0m")'
    spec = f"mine={write(tmp_path / 'k.py', source)}:conv"
    (result,) = results_on(spec, [case("conv", [3], filter=2)])
    assert "ValueError: too short" in result.message


def test_a_missing_batch_axis_is_not_taken_for_a_refused_layout():
    def refusing(lacks):
        def ask(made, data):
            return Outcome("error") if lacks(made.layout) else Outcome.of(made.answer(data).values)

        return ask

    def cause(shape, layout, ask):
        made = case("max_pool", shape, layout=layout, filter=2, stride=2)
        return diagnose(Prepared.of(made).ending_in(Outcome("error")), ask).causes

    assert cause([2, 6, 6], "CHW", refusing(lambda layout: "N" not in layout)) == ("unknown",)
    first = refusing(lambda layout: layout.startswith("NC"))
    assert cause([1, 2, 6, 6], "NCHW", first) == ("layout-refused",)


def test_two_faults_at_once_are_both_named(on):
    made = case("max_pool", [4], input=[-1, -2, -3, -4], filter=2, stride=1, pad="same")
    result = on("wrong_side_and_zero_padding", made)
    assert result.causes == ("same-wrong-side", "max-pads-with-zero")


@pytest.mark.parametrize(
    ("function", "op", "shape", "keys", "measured"),
    [
        ("two_cells_late", "conv", [2, 4, 7, 9], {"filter": 3, "groups": 2, "bias": [1, 2, 3, 4]}, "W has start 2 (right: 0)"),
        ("two_cells_late", "max_pool", [1, 2, 7, 300], PADDED, "W has start 1 (right: -1)"),
        ("two_cells_late", "avg_pool", [1, 1, 7, 9], PADDED, "W has start 1 (right: -1)"),
        ("stride_one_more", "conv", [1, 1, 12, 5], PADDED, "H has stride 3 (right: 2)"),
        ("divisor_seven", "avg_pool", [1, 1, 4, 4], {"filter": 2, "stride": 2}, "window H=0 W=0 has divisor 7 (right: 4)"),
    ],
)  # fmt: skip
def test_an_unnamed_fault_is_measured(on, function, op, shape, keys, measured):
    result = on(function, case(op, shape, layout="NCHW", **keys))
    assert (result.cause, result.message) == ("geometry", f"measured: {measured}")


@pytest.mark.parametrize(
    ("function", "op"),
    [("noise", "conv"), ("noise", "max_pool"), ("noise", "avg_pool"), ("refuses_all_same", "max_pool")],
)  # fmt: skip
def test_what_only_looks_like_a_cause_is_unknown(on, function, op):
    result = on(function, case(op, [4], input="ramp", filter=1, stride=2, pad="same"))
    assert (result.cause, result.kind) == ("unknown", "unspecified")


@pytest.mark.parametrize("op", ["avg_pool", "max_pool", "conv"])
@pytest.mark.parametrize("function", ["stale_memory", "constant", "zeros"])
def test_an_unwritten_output_is_not_measured_as_geometry(on, op, function):
    result = on(function, case(op, [1], input="ramp", filter=1, stride=1))
    assert result.cause == "measured"
    assert "all output cells read no input cell" in result.message


def test_a_result_without_n_and_c_axes_is_told_so(on):
    result = on("without_n_and_c", case("max_pool", [4], filter=2, stride=2))
    assert (result.verdict, result.cause) == ("shape", "unknown")
    assert result.message == "the result has 1 axis; it needs N and C, then W"
