import subprocess
import sys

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
