import pytest
from helpers import CASES, kernel, padcheck, write

# ONNX's call is written with the onnx package.
pytestmark = [pytest.mark.usefixtures("kept_workers"), pytest.mark.heavy]


def test_the_ceil_report_has_its_three_readings():
    done = padcheck("explain", CASES, "-k", "ceil-three-readings", "-b", kernel("ceil_repads"))
    text = " ".join(done.stdout.split())
    assert done.returncode == 0
    assert "3 readings 1. reference: shape 1×1×2×2, values [11, 12, 15, 16]" in text
    assert "2. ceil-ignored: shape 1×1×1×1, values [11]" in text
    assert "3. ceil-repads: shape 1×1×2×2, values [6, 8, 14, 16]" in text
    assert "followed by: mine, padding-raised (recorded)" in text


def test_the_unpool_report_shows_that_no_formula_can_work():
    done = padcheck("explain", CASES, "-k", "unpool-14-size-guessed", "-b", kernel("right"))
    assert "14 and 15 both pool to 8, so no formula can restore the size" in done.stdout


@pytest.mark.parametrize("flags", [[], ["-k", "no-such-case"]])
def test_explain_asks_for_a_case(flags):
    done = padcheck("explain", CASES, *flags)
    assert done.returncode == 2
    assert "-k" in done.stderr


def explained_call(call, *flags):
    done = padcheck("explain", "--call", call, "--shape", "1x1x4x4", *flags)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


def test_a_pasted_call_is_shown_in_each_framework_and_vouched_for_only_where_it_ran():
    text = explained_call("nn.AvgPool2d(3, 2, 1)", "-b", "onnxruntime")
    assert "Read as PyTorch's nn.AvgPool2d(3, 2, 1)" in text
    assert "PyTorch: not run, so it may give another answer; -b torch runs it." in text
    assert "y = torch.nn.AvgPool2d(3, 2, 1)(x)" in text
    assert "ONNX: gives the reference's answer on onnxruntime." in text
    assert "count_include_pad=1" in text
    keras = text.partition("Keras: ")[2]
    assert keras.startswith("no single call to show: ")
    assert "keras.layers.AveragePooling2D(" in keras
    assert "Pillow: no call to show: " in text


def test_a_frameworks_call_that_is_wrong_is_not_offered_as_matching():
    call = "onnx.MaxPool(kernel_shape=[1, 1], strides=[1, 4], auto_pad='SAME_UPPER')"
    text = explained_call(call, "-b", "onnxruntime")
    assert "ONNX: does not match on onnxruntime; padcheck port with --to onnxruntime" in text


def test_what_has_no_values_follows_no_readings_values(tmp_path):
    file = write(
        tmp_path / "c.yaml",
        """
        {op: max_pool, shape: [5], input: ramp, filter: 2, stride: 2, ceil: true,
         observed: {sized: {shape: [3]}, short: {shape: [2]}, whole: {values: [2, 4, 5]}}}
        """,
    )
    text = " ".join(padcheck("explain", file, "-b", "onnx-shape", "-b", kernel("right")).stdout.split())  # fmt: skip
    assert "followed by: mine, whole (recorded) fits, with no value compared: onnx-shape, sized (recorded)" in text  # fmt: skip
    assert "followed by: none here fits, with no value compared: short (recorded)" in text


def test_code_that_was_not_run_has_what_its_docs_lead_one_to_expect():
    text = explained_call("F.interpolate(x, 3, mode='bicubic')", "-b", kernel("right"))
    expected = "Its docs lead one to expect another answer here (cubic-kernel): it follows cubic_a: -0.5"  # fmt: skip
    assert f"-b tensorflow runs it. {expected}" in text
    assert "-b torch runs it. x is float32" in text
