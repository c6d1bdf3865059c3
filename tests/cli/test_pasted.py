import shlex

import pytest
from helpers import kernel, needs, padcheck, read_json, write
from pasting import pasted

from padcheck.backends.registry import select

pytestmark = pytest.mark.usefixtures("kept_workers")

AVERAGE = "nn.AvgPool2d(3, 2, 1)"


def cases_run(tmp_path, *flags):
    done = padcheck("run", *flags, "-b", kernel("right"), "--json", tmp_path / "r.json")
    assert done.returncode == 0, done.stdout + done.stderr
    return read_json(tmp_path / "r.json")["cases"]


@pytest.mark.parametrize(
    "shape",
    ["1x1x4x4", "1,1,4,4", "[1, 1, 4, 4]", "(1,1,4,4)", "1×1×4×4", "1X1 X 4X4", "torch.Size([1, 1, 4, 4])"],
)  # fmt: skip
def test_a_call_needs_no_file(tmp_path, shape):
    (ran,) = cases_run(tmp_path, "--call", AVERAGE, "--shape", shape, "--input", "ramp")
    assert ran["name"] == "AvgPool2d"
    assert ran["reference"]["values"] == pytest.approx([1.556, 3.333, 6.333, 11], abs=1e-3)


def test_calls_stand_beside_files_and_get_free_names(tmp_path):
    file = write(tmp_path / "c.yaml", "{name: AvgPool2d, op: max_pool, shape: [4], filter: 2, stride: 2}")  # fmt: skip
    calls = ["--call", AVERAGE, "--call", f"(pool): {AVERAGE}", "--call", "y = F.max_pool2d(x, 2)"]
    names = [each["name"] for each in cases_run(tmp_path, file, *calls, "--shape", "1x1x4x4")]
    assert names == ["AvgPool2d", "AvgPool2d-2", "AvgPool2d-3", "max_pool2d"]


@pytest.mark.parametrize(("size", "shape"), [("3", [1, 1, 2, 3]), ("3x2", [1, 1, 2, 4])])
def test_filter_sizes_a_functions_weights(tmp_path, size, shape):
    calls = ["--call", "F.conv2d(x, w)", "--call", AVERAGE]
    ran, _ = cases_run(tmp_path, *calls, "--shape", "1x1x4x5", "--filter", size)
    assert ran["reference"]["shape"] == shape


@pytest.mark.parametrize("values", ["[1, -2, 3, 4.5]", "1,-2,3,4.5", "[[[1, -2, 3, 45e-1]]]"])
def test_input_takes_numbers(tmp_path, values):
    (ran,) = cases_run(tmp_path, "--call", "nn.MaxPool1d(2)", "--shape", "1x1x4", "--input", values)
    assert ran["reference"]["values"] == [1, 4.5]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("run", "no case is given; "),
        ("port --to torch", "no case is given; "),
        ("run --shape 4", "--shape: goes with --call; "),
        ("explain --call nn.MaxPool1d(2)", "--call: needs the input's shape; "),
        ("explain --call nn.MaxPool1d(2) --call nn.MaxPool1d(3) --shape 1x4", "this command takes one"),
        ("run --call nn.MaxPool1d(2) --shape 1x0x4", "--shape: '1x0x4' isn't a shape; "),
        ("run --call nn.MaxPool1d(2) --shape Nx1x4", "--shape: 'Nx1x4' isn't a shape; "),
        ("run --call nn.MaxPool1d(2) --shape 1x4 --input [1,2", "--input: '[1,2' isn't a list; "),
        ("run --call nn.MaxPool1d(2) --shape 1x4 --input [1,2]", "--input: "),
        ("run --call nn.MaxPool1d(2) --shape 1x4 --filter 2", "--filter: "),
        ("run --call F.conv1d(x,w) --shape 1x4", "--call: PyTorch's F.conv1d: the call doesn't say how large its weights are; give their size or their whole shape, as in --filter"),
        ("run --call nn.MaxPool1d(5) --shape 1x4", "put the call in a case file, with expect: error"),
        ("run --call F.pad(1,[1,1]) --shape 1x4", "with --input, or in a case file"),
        ("run --call nn.MaxPool1d(2 --shape 1x4", "--call: 'nn.MaxPool1d(2' leaves a bracket open"),
    ],
)  # fmt: skip
def test_mistakes_are_worded_in_flags(command, said):
    done = padcheck(*shlex.split(command), *([] if "--to" in command else ["-b", kernel("right")]))
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr


@pytest.mark.heavy
def test_explain_and_repro_take_a_call(tmp_path):
    call = ["--call", AVERAGE, "--shape", "1x1x4x4", "-b", kernel("divisor_skips_padding")]
    assert "divisor-skips-padding" in padcheck("explain", *call).stdout
    done = padcheck("repro", *call, "--against", kernel("right", "other"), "--out", tmp_path)
    assert done.returncode == 0
    assert "Give the expected result: other" in (tmp_path / "AvgPool2d-mine.md").read_text()


@pytest.mark.heavy
def test_port_takes_a_call():
    needs("onnxruntime")
    done = padcheck("port", "--call", AVERAGE, "--shape", "1x1x4x4", "--to", "onnxruntime")
    assert (done.returncode, "count_include_pad=1" in done.stdout) == (0, True)


def test_a_baseline_never_takes_one_call_for_another(tmp_path):
    flags = "--shape", "1x1x4", "-b", kernel("ceil_ignored"), "--baseline", tmp_path / "b.yaml"
    wrong, right = "nn.MaxPool1d(3, 2, ceil_mode=True)", "nn.MaxPool1d(2)"
    padcheck("run", "--call", wrong, *flags, "--update-baseline")
    assert "Fixed" not in padcheck("run", "--call", right, *flags).stdout
    both = padcheck("run", "--call", right, "--call", wrong, *flags)
    assert (both.returncode, "1 known" in both.stdout) == (0, True)


def test_a_steps_call_is_said_to_be_read_as_its_frameworks(tmp_path):
    file = write(tmp_path / "c.yaml", "{shape: [1, 1, 4], layout: NCW, steps: [{op: conv, filter: 1}, {call: nn.MaxPool1d(2)}]}")  # fmt: skip
    assert "step 2 read as PyTorch's nn.MaxPool1d(2)" in padcheck("run", file, "-b", kernel("right")).stdout  # fmt: skip
    (ran,) = cases_run(tmp_path, file)
    assert ran["step_calls"] == [{"step": 2, "call": "nn.MaxPool1d(2)", "read_as": "PyTorch"}]


@pytest.mark.parametrize(("command", "flag"), [("repro", "-b"), ("port", "--to")])
def test_a_second_backend_isnt_dropped_in_silence(command, flag):
    done = padcheck(command, "--call", AVERAGE, "--shape", "1x1x4x4", flag, "torch", flag, "jax")
    assert (done.returncode, "takes one backend" in done.stderr) == (2, True)


def test_a_run_says_when_the_calls_own_framework_was_left_out():
    done = padcheck("run", "--call", "layers.MaxPool2D(2)", "--shape", "1x4x4x1", "-b", kernel("right"))  # fmt: skip
    said = " ".join(done.stdout.split())
    assert "Keras itself wasn't run" in said
    assert "-b keras-tensorflow makes its calls as pasted" in said


@pytest.mark.heavy
def test_a_keras_call_brings_one_keras_backend_into_the_default_choice():
    needs("keras-tensorflow")
    chosen = select([]).with_frameworks_of([pasted("layers.MaxPool2D(2)", [1, 4, 4, 1])], None)
    assert [each.name for each in chosen.backends if each.slow] == ["keras-tensorflow"]
    assert "keras-tensorflow" not in chosen.left_out
