"""Rounding to a low type gets one cause, and a fault shows through it and through any algorithm."""

from pathlib import Path

import narrow_kernels
import numpy as np
import pytest
from helpers import CASES, case, padcheck, read_json, write
from narrow_kernels import FLOAT32, LOW, computed

from padcheck import api
from padcheck.core.outcome import Outcome
from padcheck.core.trial import Prepared
from padcheck.core.verdict import why_valueless
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.engine.diagnosis.chains import diagnose_chain
from padcheck.engine.diagnosis.inquiry import diagnose
from padcheck.engine.diagnosis.suspects import suspect
from padcheck.formats.ranges import read_ranges
from padcheck.ops.building import build_case_or_chain

FAULTS = ("shift", "dropped tap", "lost channel", "border cell")
SMALL_SPACE = "{size: [3, 5], filter: [2], stride: [2], dilation: [1], sample_size: [3, 7], mixed: false}"  # fmt: skip


def type_of(name):
    return name.split("_")[0] if name in LOW else "float32"


def backend(name, precision="float32", fault=None):
    def ask(made, data):
        for step in made.chain:
            own = step.tensors_with(data.x) if made.is_chain else data
            data = own._replace(x=computed(step, own, **(FLOAT32 | LOW)[name], fault=fault))
        return Outcome.of(data.x)._replace(precision=precision)

    return ask


def tried(made, ask):
    prepared = Prepared.of(made)
    return prepared.ending_in(ask(made, prepared.data))


def layer(channels, **keys):
    keys = {"filter": 3, "pad": "same", "out_channels": 3} | keys
    return case("conv", [1, channels, 5, 6], layout="NCHW", **keys)


def samples(ops, most_cells, places):
    """Cases from every stream of the default space."""
    space = Space(read_ranges(None, ops, []))
    for number, stream in enumerate(space.streams):
        for start in {int(place * stream.length) for place in places}:
            (made,) = space.cases(Chunk(number, start, start + 1))
            if made.has_output and made.total_cells <= most_cells:
                yield made


@pytest.mark.parametrize("name", FLOAT32)
def test_a_float32_convolution_is_clean_whatever_its_algorithm(name):
    cases = [made for made in samples(["conv"], 50_000, (0.2, 0.5, 0.8)) if not made.grad]
    cases += [layer(1025), layer(2049), layer(3, stride=2, pad=4), layer(3, filter=1, pad=1)]
    assert len(cases) > 20
    assert {tried(made, backend(name)).verdict for made in cases} == {"ok"}


@pytest.mark.parametrize("name", LOW)
def test_rounding_is_the_only_cause_and_the_option_accepts_it(name):
    ask, named = backend(name), set()
    for made in samples([], 2000, [0.4]):
        assert tried(made, backend(name, type_of(name))).verdict == "ok", made.describe()
        if (trial := tried(made, ask)).verdict != "ok" and not made.is_chain:
            assert suspect(trial, ask).causes == ("low-precision",), made.describe()
            assert f"--precision {type_of(name)} " in diagnose(trial, ask).sentence
            named.add(made.op)
    assert {"conv", "conv_transpose", "avg_pool", "lp_pool", "resize", "crop_and_resize"} <= named


@pytest.mark.parametrize("name", [*FLOAT32, *LOW])
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("channels", [2, 16])
def test_a_fault_of_one_cell_shows_and_is_not_called_rounding(name, fault, channels):
    for precision in {"float32", type_of(name)}:
        ask = backend(name, precision, fault)
        trial = tried(layer(channels), ask)
        assert trial.verdict == "value"
        assert "low-precision" not in suspect(trial, ask, search=False).causes


@pytest.mark.parametrize("name", LOW)
@pytest.mark.parametrize("channels", [1, 4])
def test_a_shift_gets_the_cause_that_it_has_in_float32(name, channels):
    made, exact = layer(channels, filter=2), backend("im2col", fault="shift")
    expected = diagnose(tried(made, exact), exact)
    assert expected.layer is not None
    for precision in ("float32", type_of(name)):
        ask = backend(name, precision, "shift")
        assert diagnose(tried(made, ask), ask).causes == expected.causes


@pytest.mark.parametrize("name", LOW)
def test_a_lost_channel_of_a_wide_layer_is_neither_rounding_nor_compared(name):
    ask = backend(name, fault="lost channel")
    trial = tried(layer(257), ask)
    assert "low-precision" not in suspect(trial, ask, search=False).causes
    accepted = trial._replace(outcome=trial.outcome._replace(precision=type_of(name)))
    assert accepted.verdict == "value" or why_valueless(accepted.answer, accepted.outcome)


@pytest.mark.parametrize("channels", [513, 1025, 2049])
@pytest.mark.parametrize("bias", [None, [0.5, 1, -3]])
def test_one_lost_channel_of_a_wide_layer_shows_in_float32(channels, bias):
    made = layer(channels, bias=bias)
    assert tried(made, backend("im2col", fault="lost channel")).verdict == "value"


@pytest.mark.parametrize(
    ("name", "made", "why"),
    [
        ("float16", layer(64), "overflow"),
        (
            "float16_sums",
            case("lp_pool", [4], input=[300, 1, 2, 3], filter=2, stride=2),
            "overflow",
        ),
        ("bfloat16_sums", layer(64), "too-coarse"),
        (
            "bfloat16",
            case("max_pool", [3], input=[1025, 1026, 1027], filter=1, stride=1),
            "too-coarse",
        ),
        ("bfloat16", layer(64), None),
        ("bfloat16_sums", layer(1), None),
    ],
)
def test_a_match_that_shows_too_little_is_counted_as_such(name, made, why):
    trial = tried(made, backend(name, type_of(name)))
    assert (trial.verdict, why_valueless(trial.answer, trial.outcome)) == ("ok", why)


def test_a_long_mean_in_float16_is_not_taken_for_bfloat16():
    made, ask = case("adaptive_avg_pool", [56, 56], size=1, input="ramp"), backend("float16")
    assert "--precision float16" in diagnose(tried(made, ask), ask).sentence


def test_the_wrong_option_names_the_right_one():
    ask = backend("bfloat16", "float16")
    assert "--precision bfloat16" in diagnose(tried(layer(2), ask), ask).sentence


def test_a_float32_kernel_that_is_slightly_wrong_is_not_called_rounding():
    def ask(made, data):
        return Outcome.of(computed(made, data) * np.float32(1.001))

    trial = tried(layer(2), ask)
    assert trial.verdict == "value"
    assert "low-precision" not in diagnose(trial, ask).causes


def test_a_step_that_only_rounds_takes_no_blame_for_a_later_fault():
    steps = [{"op": "avg_pool", "filter": 3, "stride": 1}, {"op": "conv", "filter": 2}]
    made = build_case_or_chain({"shape": [7, 8], "steps": steps})
    right, faulty = backend("bfloat16"), backend("bfloat16", fault="shift")
    assert diagnose_chain(tried(made, right), right, 0).causes == ("low-precision",)
    assert diagnose_chain(tried(made, faulty), faulty, 0).step == 2


@pytest.mark.heavy
@pytest.mark.parametrize(("function", "name"), [("half", "float16"), ("brain_sums", "bfloat16")])
def test_the_shipped_cases_give_one_fault_and_none_with_the_option(function, name, tmp_path):
    report, spec = tmp_path / "run.json", f"k={Path(narrow_kernels.__file__)}:{function}"
    ran = padcheck("run", CASES, "-b", spec, "--json", report)
    assert ran.returncode == 1
    assert [fault["cause"] for fault in read_json(report)["faults"]] == ["low-precision"]
    ran = padcheck("run", CASES, "-b", spec, "--json", report, "--precision", name)
    assert ran.returncode == 0
    assert f"precision {name}" in ran.stdout
    assert read_json(report)["backends"][0]["precision"] == name


def test_a_sweep_gives_one_cause_and_none_with_the_option(tmp_path):
    space = write(tmp_path / "space.yaml", SMALL_SPACE)
    options = {"ops": ["conv", "avg_pool", "resize"], "ranks": 1, "space": space, "jobs": 1}
    findings = api.sweep(narrow_kernels.brain_sums, **options).findings
    assert {finding.cause for finding in findings} == {"low-precision"}
    assert not api.sweep(narrow_kernels.brain_sums, **options, precision="bfloat16").findings


def test_shards_that_were_judged_in_different_precisions_are_not_merged(tmp_path):
    space, spec = write(tmp_path / "s.yaml", SMALL_SPACE), f"k={narrow_kernels.__file__}:half"
    sweep = ["sweep", "-b", spec, "--op", "max_pool", "--rank", 1, "--space", space, "--jobs", 1]
    padcheck(*sweep, "--shard", "1/2", "--json", tmp_path / "1.json")
    padcheck(*sweep, "--shard", "2/2", "--json", tmp_path / "2.json", "--precision", "float16")
    merged = padcheck("merge", tmp_path / "1.json", tmp_path / "2.json")
    assert merged.returncode == 2
    assert "another precision" in merged.stderr


def test_an_unknown_precision_is_bad_input():
    with pytest.raises(api.BadInput, match="use float32, float16, bfloat16"):
        api.run(layer(1), narrow_kernels.half, precision="half")
