import subprocess
import sys

import pytest
from helpers import CASES, KERNELS, case, kernel, needs, padcheck, script_agrees_with_verdict, write

from padcheck.backends.registry import backend_from
from padcheck.engine.workers.session import Session
from padcheck.formats.cases.load import load_cases

SHIPPED = {each.name: each for each in load_cases([CASES])}
LARGE = case("conv", [2, 20, 24, 6], layout="NHWC", groups=6, filter=3, pad="same", name="large")


@pytest.mark.parametrize(
    ("backend", "names"),
    [
        ("torch", ["unpool-14-size-guessed", "large"]),
        ("tensorflow", ["max-of-minus-infinity", "large"]),
        ("jax", ["resize-cubic-kernel", "large"]),
        ("onnxruntime", ["same-stride-4-conv", "same-dilated-conv", "no-output-max-pool", "no-output-conv", "large"]),
        ("tfjs-cpu", ["crop-56-to-28-linear", "same-2d-conv", "no-output-conv", "large"]),
        ("tfjs-wasm", ["same-3d-max-pool", "googlenet-pool", "ceil-window-starts-in-padding"]),
    ],
)  # fmt: skip
def test_a_script_fails_exactly_where_the_backend_does(backend, names):
    needs(backend)
    with Session(backend_from(backend)) as session:
        for name in names:
            script = script_agrees_with_verdict(session, SHIPPED.get(name, LARGE))
            assert "padcheck" not in script.text
            assert len(script.text.splitlines()) < 70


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
