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


def ported(call, shape, backend):
    needs(backend)
    done = padcheck("port", "--call", call, "--shape", shape, "--to", backend)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.replace("\n# ", " ")


@pytest.mark.heavy
def test_a_port_says_how_the_call_was_read_and_where_it_parts_from_it():
    text = ported("nn.MaxUnpool1d(2, 2)", "1x1x5", "onnxruntime")
    assert "Read as PyTorch's nn.MaxUnpool1d(2, 2) Warning: An unpool needs indices" in text
    assert "this code follows the reference, and not PyTorch" in text
    assert "(unpool-size-guessed)" in text
    assert "and not PyTorch" not in ported("nn.MaxUnpool1d(2, 2)", "1x1x4", "onnxruntime")


@pytest.mark.heavy
def test_a_port_has_the_calls_opset_and_claims_no_more_than_a_shape():
    text = ported("onnx.MaxPool(kernel_shape=[2], opset=14)", "1x1x4", "onnx-shape")
    assert "The native call already gives the right shape." in text
    assert '["" : 14]' in text


@pytest.mark.heavy
def test_a_function_with_weights_of_its_own_is_checked_on_other_inputs():
    text = ported("cv2.pyrDown(x)", "7x9", "opencv")
    assert "The native call is already right." in text
    assert "7×9, 8×10" in text


@pytest.mark.heavy
def test_weights_that_are_regrouped_have_their_shape():
    text = ported("nn.ConvTranspose1d(4, 6, 3, groups=2)", "1x4x5", "jax")
    assert ("w is [6, 2, 3]" in text, "b is [6], the bias" in text) == (True, True)
