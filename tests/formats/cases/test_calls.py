import json

import jsonschema
import pytest
import yaml
from pasting import pasted, problem_with

from padcheck import api
from padcheck.backends.calls.syntax import LONGEST_CALL
from padcheck.formats.cases.schema import case_file_schema
from padcheck.formats.cases.write import case_keys, case_yaml

IMAGE = [1, 1, 4, 4]


@pytest.mark.parametrize(
    "text",
    [
        "nn.MaxPool2d(3, 2)(x)",
        "torch.nn.MaxPool2d(kernel_size=(3, 3), stride=[2, 2],)",
        "self.pool = nn.MaxPool2d(3, 2)  # halves it",
        ">>> out = F.max_pool2d(images, 3, 2);",
        "`nn.MaxPool2d(3,\N{NO-BREAK SPACE}2)`",
        "nn.MaxPool2d(\n    3,  # the window\n    2,\n)",
        "(maxpool): MaxPool2d(kernel_size=3, stride=2, padding=0, dilation=1, ceil_mode=False)",
    ],
)
def test_a_call_is_read_as_people_paste_it(text):
    case = pasted(text, IMAGE)
    assert (case.op, case.filter, case.stride, case.layout) == ("max_pool", (3, 3), (2, 2), "NCHW")
    assert case.call.framework == "PyTorch"
    assert case_keys(case).get("call") == case.call.text


@pytest.mark.parametrize(
    "text",
    [
        "nn.MaxPool2d(open('{mark}', 'w').write('3'))",
        "open('{mark}', 'w').write('3')",
        "nn.MaxPool2d(3)(open('{mark}', 'w'))",
        "nn.MaxPool2d(3); open('{mark}', 'w')",
        "nn.MaxPool2d(f\"{{open('{mark}', 'w')}}\")",
        "nn.MaxPool2d(1 + 2)",
        "nn.MaxPool2d(*sizes)",
        "nn.MaxPool2d(3, **options)",
        "nn.MaxPool2d(k)",
        "F.max_pool2d(x[0], 3)",
        "nn.MaxPool2d(" + "[" * 5000,
        "nn.MaxPool2d(" + "3" * 5000 + ")",
        "nn.MaxPool2d(3" + " " * LONGEST_CALL + ")",
    ],
    ids=lambda text: text[:40],
)
def test_nothing_is_evaluated(text, tmp_path):
    mark = tmp_path / "ran"
    assert "call: " in problem_with(text.format(mark=mark), IMAGE)
    assert not mark.exists()


@pytest.mark.parametrize(
    ("call", "keys", "says"),
    [
        ("nn.MaxPool2d(3)", {"stride": 2}, "write it as an argument of the call"),
        ("nn.MaxPool2d(3)", {"op": "max_pool"}, "keep one of them"),
        ("nn.MaxPool2d(3)", {"weights": "ones"}, "the call has no weights"),
        ("nn.MaxPool2d(3)", {"layout": "NHWC"}, "its input is NCHW"),
        ("nn.Conv2d(1, 1, 3)", {"filter": 3}, "the call settles that"),
        ("F.conv2d(x, w)", {}, "doesn't say how large its weights are"),
        ("F.conv2d(x, w)", {"filter": 2, "bias": [1]}, "the call adds no bias"),
        ("paddle.nn.MaxPool2D(3)", {}, "names no framework"),
        ("conv2d(x, w)", {"filter": 2}, "several frameworks have conv2d"),
    ],
)
def test_a_key_that_does_not_fit_the_call_is_named(call, keys, says):
    assert says in problem_with(call, IMAGE, **keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"call": "nn.AvgPool2d(3, 2, 1)", "input": "ramp", "grad": "input"},
        {"call": "F.conv2d(x, w, b)", "filter": [2, 1, 3, 3], "weights": "ones", "bias": [1, 2]},
        {"call": "F.conv2d(x, w)", "weights": [[[[1, 2]]], [[[3, float("nan")]]]]},
        {"call": "nn.MaxPool2d(5)", "expect": "error"},
        {"steps": [{"call": "nn.ZeroPad2d(1)"}, {"op": "max_pool", "filter": 2, "stride": 2}]},
    ],
)
def test_a_written_case_keeps_its_call_and_fits_the_schema(keys):
    case = api.case(shape=IMAGE, **keys)
    written = yaml.safe_load(case_yaml(case.changed(observed=None)))
    again = api.case(**written)
    assert [step.call for step in again.chain] == [step.call for step in case.chain]
    assert any(step.call for step in again.chain)
    assert json.dumps(again.file_keys()) == json.dumps(case.file_keys())
    jsonschema.validate(written, case_file_schema())


def test_a_call_that_no_longer_means_the_case_is_not_written():
    case = pasted("F.interpolate(x, scale_factor=1.5, recompute_scale_factor=True)", IMAGE)
    keys = case_keys(case.changed(shape=[1, 1, 8, 8]))
    assert "call" not in keys
    assert keys["size"] == 6


@pytest.mark.parametrize(
    ("call", "says"),
    [("F.max_pool2d(x.mT, 2)", "input: is a tensor"), (f"nn.MaxPool2d(0x{'f' * 5000})", "too large")],
    ids=["transposed", "huge"],
)  # fmt: skip
def test_what_only_looks_like_a_name_or_a_size_is_refused(call, says):
    assert says in problem_with(call, IMAGE)


def test_a_pasted_unpool_doesnt_pool_a_second_time():
    steps = [{"call": "nn.MaxPool1d(2, return_indices=True)"}, {"call": "nn.MaxUnpool1d(2)"}]
    with pytest.raises(api.BadInput, match="step 2: call: an unpool's step has its max pool"):
        api.case(shape=[1, 1, 4], steps=steps)
