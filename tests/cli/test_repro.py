import subprocess
import sys

import pytest
from helpers import (
    KERNELS,
    kernel,
    padcheck,
    write,
)


def test_a_script_passes_once_the_fault_is_fixed(tmp_path):
    source = (
        f"import sys\nsys.path.append({str(KERNELS.parent)!r})\nfrom kernels import {{}} as f\n"
    )
    write(tmp_path / "k.py", source.format("same_unclamped"))
    name = '../x"""\\n```<b>@me coding: rot13'
    write(tmp_path / "c.yaml", f"{{name: '{name}', op: conv, shape: [8], filter: 1, stride: 4, pad: same}}")  # fmt: skip
    flags = ["-b", "mine=k.py:f", "--against", kernel("right", "other"), "--out", "out"]
    assert padcheck("repro", "c.yaml", *flags, cwd=tmp_path).returncode == 0
    report, script = sorted((tmp_path / "out").iterdir())
    assert (report.suffix, script.suffix) == (".md", ".py")
    text = report.read_text()
    assert script.read_text().strip() in text
    assert "- **Expected:** shape 2, `[480, -100]`" in text
    assert "Total padding on W is -3" in text
    assert "- Give the expected result: other" in text
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 1
    write(tmp_path / "k.py", source.format("right"))
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 0
    assert padcheck("repro", "c.yaml", *flags, cwd=tmp_path).returncode == 1


MIXED = """
cases:
- {name: late, op: conv, shape: [8], filter: 1, stride: 4, pad: same}
- {name: told, op: max_pool, shape: [4], input: ramp, filter: 2, stride: 2, expect: {values: [2, 5]},
   observed: {report: {values: [1, 3]}}}
- {name: open, op: max_pool, shape: [2], input: [.nan, 1], filter: 2, stride: 2}
- {name: unpool, call: "nn.MaxUnpool1d(2)", shape: [1, 1, 4]}
"""
DECLINING = "def f(case, x, weights):\n    raise NotImplementedError('not today')\n"


def said(*arguments, status):
    done = padcheck("repro", *arguments)
    assert done.returncode == status, done.stdout + done.stderr
    return " ".join(done.stdout.split())


def test_the_cases_beside_a_mismatch_are_accounted_for(tmp_path):
    other = write(tmp_path / "k.py", DECLINING)
    flags = ["-b", kernel("same_unclamped"), "--against", f"other={other}:f", "--out", tmp_path / "o"]  # fmt: skip
    text = said(write(tmp_path / "c.yaml", MIXED), *flags, status=0)
    assert "told: mine is ok; but expect and report (recorded) differ from the reference" in text
    assert "open: mine is ok, though no cell is defined" in text
    assert "unpool: mine is unsupported mine left 1 of 4 cases unsupported: " in text
    assert "unpool: read as PyTorch's nn.MaxUnpool1d(2)" in text
    assert "Warning for unpool: An unpool needs indices" in text
    report = (tmp_path / "o/late-mine.md").read_text()
    assert "- Couldn't be compared: other: not today (it declined)" in report


def test_cases_past_the_first_few_are_counted(tmp_path):
    rows = [f"- {{op: max_pool, shape: [{n}], filter: 2, stride: 2}}" for n in range(2, 17)]
    file = write(tmp_path / "c.yaml", "\n".join(["cases:", *rows]))
    text = said(file, "-b", kernel("right"), "--out", tmp_path / "o", status=1)
    assert text.endswith("mine is ok And 3 more cases; each is ok. Nothing to reproduce.")


@pytest.mark.heavy
def test_a_shape_alone_is_no_plain_ok(tmp_path):
    call = ["--call", "onnx.MaxPool(kernel_shape=[2], opset=14)", "--shape", "1x1x4"]
    text = said(*call, "-b", "onnx-shape", "--out", tmp_path, status=1)
    assert "MaxPool: onnx-shape is ok, though only the shape was compared" in text
    assert "Remark on onnx-shape (1 case): It ran at opset 14" in text
