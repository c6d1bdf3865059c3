"""Runs and sweeps in the integer types, on kernels whose faults are known."""

import pytest
from helpers import ROOT, case, padcheck, read_json, results_on, write

from padcheck import api
from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.space import Space
from padcheck.ops.registry import OPS

RANGES = """
    op: [conv, avg_pool]
    rank: 1
    size: [5, 8]
    filter: 2..3
    stride: 1..2
    dilation: 1
    pad: [0, 1]
    ceil: false
    count_pad: true
"""
QUANTISED = {"dtype": "uint8", "quant": {"scale": 0.1, "zero_point": 100}}
WINDOWS = [
    case("conv", [9], filter=3, pad=1, bias=[2.34], **QUANTISED),
    case("avg_pool", [9], filter=3, stride=1, pad=1, count_pad=True, **QUANTISED),
]


def kernel(function):
    return f"mine={ROOT / 'tests/typed_kernels.py'}:{function}"


@pytest.mark.parametrize("function", ["rounds", "truncates", "rounds_up"])
def test_rounding_is_never_a_finding(tmp_path, function):
    ranges = write(tmp_path / "ranges.yaml", RANGES)
    sweep = api.sweep(kernel(function), space=ranges, dtypes=["int8", "uint8"], jobs=1)
    assert (sweep.findings, sweep.checked) == ([], {"mine": sweep.total})


@pytest.mark.parametrize(
    ("function", "cause", "words"),
    [
        ("pads_with_zero", "pads-with-integer-zero", "stands for -10"),
        ("starts_late", "geometry", "start 0 (right: -1)"),
    ],
)
def test_a_fault_in_the_integers_is_named(function, cause, words):
    for result in results_on(kernel(function), WINDOWS):
        assert result.verdict == "value"
        assert (result.cause, words in result.message) == (cause, True), result.message


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        ("unaware", "unaware.dtype isn't set to True"),
        ("with_a_dtype_of_its_own", "with_a_dtype_of_its_own.dtype isn't set to True"),
        ("rounds", "rounds.dtype doesn't list float16"),
    ],
)
def test_a_kernel_gets_only_the_types_that_it_asks_for(function, reason):
    (result,) = results_on(kernel(function), [case("pad", [2], pad=0, dtype="float16")])
    assert (result.verdict, result.message) == ("unsupported", reason)


def test_types_stay_apart_in_findings_faults_shards_and_baselines(tmp_path):
    write(tmp_path / "ranges.yaml", RANGES.replace("[conv, avg_pool]", "avg_pool"))

    def sweep(*more):
        spec, types = kernel("pads_with_zero"), ("--dtype", "uint8", "--dtype", "int8")
        options = "-b", spec, "--space", "ranges.yaml", "--jobs", 1, *types, *more
        return padcheck("sweep", *options, cwd=tmp_path)

    sweep("--json", "whole.json", "--baseline", "known.yaml", "--update-baseline", "--out", "out")
    whole = read_json(tmp_path / "whole.json")
    assert [(each["dtype"], each["cause"]) for each in whole["findings"]] == [
        ("int8", "pads-with-integer-zero"),
        ("uint8", "pads-with-integer-zero"),
    ]
    assert all(f" in {each['dtype']}: " in each["title"] for each in whole["faults"])
    assert len(whole["faults"]) == len(api.load(tmp_path / "out")) == 2
    for number in (1, 2):
        sweep("--shard", f"{number}/2", "--json", f"{number}.json")
    options = "--json", "merged.json", "--baseline", "known.yaml"
    assert padcheck("merge", "1.json", "2.json", *options, cwd=tmp_path).returncode == 0
    merged = read_json(tmp_path / "merged.json")["findings"]
    assert [each | {"baseline": ""} for each in merged] == [
        each | {"baseline": ""} for each in whole["findings"]
    ]


def test_every_stream_has_valid_cases_with_a_zero_point_and_many_channels():
    space = Space(Ranges(op=tuple(OPS), rank=(2,), size=(4,), sample_size=(3, 4), dtype=("int8",)))
    chunks = [next(own) for own in space.chunks_by_stream(64)]
    cases = [each for chunk in chunks for each in space.cases(chunk)]
    assert all(each.quant.zero_point and not each.grad and not each.warnings for each in cases)
    assert {each.op for each in cases if each.x_shape[1] >= 16} == set(OPS)


def test_the_default_ranges_keep_their_digest():
    assert Ranges(op=("pad",)).digest() == "default"
    assert Ranges(op=("pad",), dtype=("uint8",)).digest() != "default"
