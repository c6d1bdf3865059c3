import subprocess
import sys

import pytest
from helpers import CASES


@pytest.mark.parametrize(
    ("arguments", "banned"),
    [
        (["--help"], "numpy pydantic onnx"),
        pytest.param(["run", str(CASES), "-b", "onnxruntime"], "", marks=pytest.mark.heavy),
    ],
)
def test_the_parent_imports_no_framework(arguments, banned):
    banned = {*banned.split(), "torch", "tensorflow", "jax", "onnxruntime"}
    script = f"""
import sys
from padcheck.cli.main import cli
try:
    cli({arguments})
except SystemExit:
    print(sorted({banned} & set(sys.modules)))"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines()[-1] == "[]"
