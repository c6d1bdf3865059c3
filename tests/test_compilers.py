"""torch.compile and XLA, and as much of the CUDA backends as runs without a GPU."""

import subprocess
import sys

import pytest
from helpers import CASES, case, needs, padcheck, script_agrees_with_verdict

from padcheck.backends.registry import backend_from, select
from padcheck.core.trial import Prepared
from padcheck.core.verdict import judge
from padcheck.engine.judge import result_of
from padcheck.engine.workers.session import CannotStart, Session
from padcheck.formats.cases.load import load_cases

SHIPPED = {each.name: each for each in load_cases([CASES])}
CUDA = ["torch-cuda", "jax-cuda"]
FUSED = [
    case("conv", [7], filter=3, stride=2),
    case("conv", [7], filter=3, grad="weights"),
    case("conv", [5], filter=2, grad="input"),
]
no_gpu = pytest.mark.skipif(not backend_from("torch-cuda").unavailable(), reason="there is a GPU")


@pytest.fixture(scope="module")
def compiler():
    needs("torch-compile")
    with Session(backend_from("torch-compile"), timeout=300) as session:
        yield session


def fused_verdicts(session):
    prepared = [Prepared.of(made) for made in FUSED]
    _, calls = session.spell([(each.case, each.data) for each in prepared])
    outcomes = session.call_fused(list(calls.values()))
    return [judge(each.answer, outcome) for each, outcome in zip(prepared, outcomes, strict=True)]


def test_torch_compile_counts_the_overhang_in_a_gradient(compiler, shipped):
    prepared = Prepared.of(SHIPPED["ceil-avg-gradient"])
    outcome = compiler.ask(prepared.case, prepared.data)
    result = result_of("torch-compile", prepared.ending_in(outcome), compiler)
    assert result.output.values.tolist() == pytest.approx([1 / 3] * 5)
    assert result.cause == "divisor-counts-overhang"
    assert shipped("torch")["ceil-avg-gradient"].verdict == "ok"


def test_torch_compile_is_still_compiling_after_its_recompile_limit(compiler):
    # Padding by nothing needs no kernel, so these compile quickly, and all share one source.
    for size in range(1, 11):
        made = case("pad", [size], pad=0)
        assert compiler.ask(made, made.tensors()).status == "output"
    made = SHIPPED["ceil-avg-gradient"]
    assert compiler.ask(made, made.tensors()).values.ravel()[-1] == pytest.approx(1 / 3)


def test_torch_compile_fuses_results_and_gradients(compiler):
    assert fused_verdicts(compiler) == ["ok"] * 3


def test_a_torch_compile_script_shows_the_fault(compiler):
    script = script_agrees_with_verdict(compiler, SHIPPED["ceil-avg-gradient"])
    assert "@torch.compile(fullgraph=True" in script.text


def test_torch_compile_says_when_it_has_no_cpp_compiler(monkeypatch):
    needs("torch")
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert backend_from("torch-compile").missing() == "install the C++ compiler no-such-compiler"


def test_xla_on_the_shipped_cases(shipped):
    results = shipped("tensorflow-xla")
    same = [r.verdict for name, r in results.items() if name.startswith(("tf-2016", "same-3d"))]
    assert set(same) == {"ok"}
    # Eager TensorFlow gives the lowest float32 here.
    assert results["max-of-minus-infinity"].verdict == "ok"
    assert results["no-output-conv"].verdict == "ok"
    assert results["crop-56-to-28-linear"].message == "XLA has no kernel for CropAndResize"
    assert all(result.cause != "unknown" for result in results.values())


def test_xla_fuses_and_writes_scripts():
    needs("tensorflow-xla")
    with Session(backend_from("tensorflow-xla")) as session:
        assert fused_verdicts(session) == ["ok"] * 3
        assert "jit_compile=True" in script_agrees_with_verdict(session, FUSED[1]).text


@no_gpu
@pytest.mark.parametrize("backend", CUDA)
def test_a_cuda_backend_says_what_it_lacks(backend):
    assert backend in select(["all"]).left_out
    done = padcheck("run", CASES / "everyday.yaml", "-b", backend)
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


@pytest.mark.parametrize("backend", CUDA)
def test_a_cuda_backend_makes_the_cpu_backends_calls_without_tf32(backend):
    on_gpu, on_cpu = backend_from(backend), backend_from(backend.removesuffix("-cuda"))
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
    verdicts = {shipped(backend)[c.name].verdict for c in load_cases([CASES / "everyday.yaml"])}
    assert verdicts <= {"ok", "unsupported"}
