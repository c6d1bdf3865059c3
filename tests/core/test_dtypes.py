"""A case's type: its keys, its data, and the tolerance that follows from it."""

import numpy as np
import pytest
from helpers import case

from padcheck import api
from padcheck.core.grid import Grid, weights_grid
from padcheck.core.outcome import Outcome
from padcheck.core.probing import other_inputs
from padcheck.core.typed_cases import in_each_type, output_type
from padcheck.core.verdict import judge, why_valueless
from padcheck.formats.cases.write import case_keys

QUANT = {"scale": 0.1, "zero_point": 100}
TYPES = [
    {"dtype": "float16"},
    {"dtype": "bfloat16"},
    {"dtype": "uint8"},
    {"dtype": "uint8", "quant": QUANT},
    {"dtype": "int8", "quant": {"scale": 3, "zero_point": -128}},
]


def verdict(made, values):
    data = made.tensors()
    answer = made.answer(data)
    got = np.asarray(values, np.float32).reshape(answer.values.shape)
    outcome = Outcome.of(got).held_in(output_type(made, data))
    found = judge(answer, outcome)
    return why_valueless(answer, outcome) or found if found == "ok" else found


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"dtype": "int4"}, "use one of: float32, float16, bfloat16, int8, uint8"),
        ({"quant": QUANT}, "float32 isn't quantised"),
        ({"dtype": "int8", "quant": {"zero_point": 200}}, "use -128 to 127"),
        ({"dtype": "int8", "quant": {"scale": 0}}, "out of range"),
        ({"dtype": "int8", "quant": {"zeropoint": 1}}, "zero_point"),
        ({"dtype": "uint8", "input": [1, float("nan")]}, "uint8 has no NaN"),
    ],
)
def test_bad_keys_are_explained(keys, problem):
    with pytest.raises(api.BadInput, match=problem):
        api.case(op="pad", shape=[2], pad=1, **keys)


def test_the_keys_are_written_back_only_if_they_are_given():
    made = case("pad", [2], pad=1, dtype="uint8", quant=QUANT)
    assert api.case(**case_keys(made)).meaning() == made.meaning()
    assert not {"dtype", "quant"} & case_keys(case("pad", [2], pad=1)).keys()


def test_the_input_is_rounded_before_the_reference_sees_it_and_the_result_is_not():
    keys = {"op": "avg_pool", "shape": [4], "filter": 2, "stride": 2, "input": [0.6, 2.4, -9, 999]}
    made = api.case(**keys, dtype="uint8")
    assert api.reference(made).tolist() == [1.5, 127.5]
    assert api.reference(made, [0.4, 1.4, 2, 2]).tolist() == [0.5, 2]
    assert "cuts off 2 cells" in made.warnings[0]
    assert api.reference(api.case(**keys | {"input": [257] * 4}, dtype="bfloat16"))[0] == 256


@pytest.mark.parametrize("keys", TYPES)
def test_default_data_and_probes_are_varied_and_held_by_the_type(keys):
    made = case("conv", [200], filter=3, **keys)
    data = made.tensors()
    assert len(np.unique(data.x)) == 200
    for each in (data, *other_inputs(data, made)):
        assert (made.number_type.rounded(each.x) == each.x).all()
        assert len(np.unique(each.x)) > 50


@pytest.mark.parametrize("weights", [None, "ramp", [0.01 * n for n in range(-100, 100)]])
def test_a_convolution_uses_its_outputs_range_without_saturating(weights):
    made = case("conv", [300], filter=200, weights=weights, bias=[7.77], dtype="uint8", quant=QUANT)
    data = made.tensors()
    assert 30 <= abs(weights_grid(data.w).codes(data.w)).max() <= 63
    codes = output_type(made, data).codes(made.answer(data).values).astype(int)
    assert 63 <= abs(codes - 128).max() <= 126


def test_any_one_rounding_passes_and_a_whole_step_does_not():
    made = case("avg_pool", [4], filter=2, stride=2, input=[10, 21, 90, 70], dtype="uint8")
    assert [verdict(made, got) for got in ([15, 80], [16, 80])] == ["ok", "ok"]
    assert {verdict(made, got) for got in ([17, 80], [15, 79], [15, np.nan])} == {"value"}


def test_truncating_passes_however_near_the_next_step_the_result_is():
    made = case("avg_pool", [20000], filter=20000, stride=1, input=[8] + [9] * 19999, dtype="uint8")
    assert verdict(made, [8]) == "too-coarse"
    assert verdict(made, [10]) == "value"


def test_overshoot_must_saturate_and_may_do_so_after_either_axis():
    keys = {"size": 9, "method": "cubic", "dtype": "uint8"}
    made = case("resize", [4, 4], input=[0, 255, 255, 0, 255, 0, 0, 255] * 2, **keys)
    (rows, columns), x, grid = made.layer().taps, made.tensors().x, Grid("uint8")
    exact = columns.read(rows.read(x, 2), 3)
    assert verdict(made, grid.rounded(exact)) == "ok"
    assert verdict(made, grid.rounded(columns.read(grid.rounded(rows.read(x, 2)), 3))) == "ok"
    assert verdict(made, grid.rounded(rows.read(grid.rounded(columns.read(x, 3)), 2))) == "ok"
    assert verdict(made, np.round(exact) % 256) == "value"


def test_a_shift_inside_a_resizes_tolerance_is_still_wrong():
    ramps = (np.arange(8)[:, None] + np.arange(8) + 200).tolist()
    made = case("resize", [8, 8], input=ramps, size=16, method="linear", dtype="uint8")
    for shifted in made.layer().shifted():
        assert verdict(made, np.round(shifted.forward(made.tensors()))) == "value"


def test_a_type_that_would_hide_a_shift_says_so():
    made = case("avg_pool", [8], filter=7, stride=1, input=[0, 0, 0, 0, 0, 0, 1, 2], dtype="uint8")
    assert verdict(made, [0, 0]) == "too-coarse"


def test_dtype_renames_cases_and_leaves_those_that_have_one():
    plain = case("pad", [2], pad=1, name="a", expect={"shape": [4]})
    own = case("pad", [2], pad=1, name="b", dtype="int8")
    cases = in_each_type([plain, own], ["float32", "uint8"])
    assert [(each.name, each.dtype) for each in cases] == [
        ("a", "float32"),
        ("a-uint8", "uint8"),
        ("b", "int8"),
    ]
    assert (cases[1].expect, cases[2].warnings) == (None, ("it keeps its own dtype, int8",))
    with pytest.raises(api.BadInput, match="rename one"):
        in_each_type([plain, own.changed(name="a-uint8")], ["uint8"])
