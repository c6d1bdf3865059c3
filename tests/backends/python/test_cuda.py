"""As much of the CUDA backends as runs without a GPU."""

import subprocess
import sys

import pytest
from fusing import FUSED
from helpers import CASES, EVERYDAY, needs, padcheck

from padcheck.backends.registry import backend_from, select
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.worker import CannotStart

CUDA = ["torch-cuda", "jax-cuda"]
no_gpu = pytest.mark.skipif(not backend_from("torch-cuda").unavailable(), reason="there is a GPU")


@no_gpu
@pytest.mark.parametrize("name", CUDA)
def test_a_cuda_backend_says_what_it_lacks(name):
    assert name in select(["all"]).left_out
    done = padcheck("run", CASES / "everyday.yaml", "-b", name)
    assert done.returncode == 2
    assert "NVIDIA GPU" in done.stderr


def test_looking_for_cuda_imports_no_framework():
    source = (
        "import sys\nfrom padcheck.backends.registry import backend_from\n"
        f"for name in {CUDA}: backend_from(name).missing(), backend_from(name).has_cuda_build()\n"
        "sys.exit(bool({'torch', 'jax'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", source], check=True)


@no_gpu
@pytest.mark.parametrize("backend", CUDA)
def test_a_cuda_backend_never_runs_on_the_cpu(backend):
    needs(backend.removesuffix("-cuda"))
    with Session(backend_from(backend)) as session, pytest.raises(CannotStart):
        session.start()


@pytest.mark.parametrize("name", CUDA)
def test_a_cuda_backend_makes_the_cpu_backends_calls_without_tf32(name):
    on_gpu, on_cpu = backend_from(name), backend_from(name.removesuffix("-cuda"))
    for made in FUSED:
        call = on_gpu.spell(made, made.tensors())
        assert call.code == on_cpu.spell(made, made.tensors()).code
        compile(on_gpu.fuse([call]).code, "<call>", "exec")
    assert on_gpu.launch(quick=True).env["NVIDIA_TF32_OVERRIDE"] == "0"
    assert on_gpu.script_env()["NVIDIA_TF32_OVERRIDE"] == "0"


@pytest.mark.parametrize("backend", CUDA)
def test_everyday_layers_raise_no_alarm_on_a_gpu(shipped, backend):
    if reason := backend_from(backend).missing():
        pytest.skip(f"{backend}: {reason}")
    verdicts = {shipped(backend)[name].verdict for name in EVERYDAY}
    assert verdicts <= {"ok", "unsupported"}
