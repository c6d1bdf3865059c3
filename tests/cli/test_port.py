import subprocess
import sys

import numpy as np
import pytest
from helpers import CASES, kernel, needs, padcheck, write

FOUNDING = CASES / "founding"


@pytest.mark.heavy
def test_the_printed_code_runs_when_pasted_and_names_stay_comments(tmp_path):
    needs("torch")
    file = write(
        tmp_path / "pool.yaml",
        """
        name: "pool\\rraise SystemExit(3)\\e[2J"
        op: avg_pool
        shape: [4]
        filter: 3
        stride: 2
        pad: same
        """,
    )
    done = padcheck("port", file, "--to", "torch")
    assert (done.returncode, "\x1b" in done.stdout) == (0, False)
    script = f"import torch\nx = torch.tensor([[[3., 6, 9, 5]]])\n{done.stdout}\nprint(*y[0, 0].tolist())"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    np.testing.assert_allclose([float(cell) for cell in printed.split()], [6, 7], rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        pytest.param(["-k", "ceil-three-readings", "--to", "onnxruntime"], 0, "The native call is already right.", marks=pytest.mark.heavy),
        (["-k", "tf-2016-conv-3x3", "--to", kernel("right")], 1, "no code for a kernel"),
        pytest.param(["-k", "tf-2016-conv-3x3", "--to", "pillow"], 1, "ImageFilter.Kernel", marks=pytest.mark.heavy),
        (["--to", "torhc"], 2, "did you mean torch?"),
        (["--to", "all"], 2, "takes one backend"),
        (["-k", "nothing", "--to", "onnxruntime"], 2, "no case's name"),
    ],
)  # fmt: skip
def test_exit_status(options, status, said):
    if "pillow" in options:
        needs("pillow")
    done = padcheck("port", FOUNDING, *options)
    assert done.returncode == status
    assert said in done.stdout + done.stderr
