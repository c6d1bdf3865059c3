"""torch.compile, live."""

import pytest
from fusing import fused_verdicts
from helpers import SHIPPED, case, needs, script_agrees_with_verdict

from padcheck import api
from padcheck.backends.registry import backend_from
from padcheck.core.trial import Prepared
from padcheck.engine.judge import result_of, run_trial
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def compiler():
    needs("torch-compile")
    with Session(backend_from("torch-compile"), timeout=300) as session:
        yield session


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


def test_layers_are_built_before_they_are_compiled(compiler):
    steps = [{"call": "nn.Conv1d(1, 2, 2)"}, {"call": "nn.ConvTranspose1d(2, 1, 2, 2)"}]
    chain = api.case(shape=[1, 1, 4], steps=steps)
    assert result_of("torch-compile", run_trial(chain, compiler), compiler).verdict == "ok"
    lazy = api.case(call="nn.LazyConv1d(2, 2)", shape=[1, 1, 4])
    assert compiler.ask(lazy, lazy.tensors()).obstacle == "unchecked"


def test_torch_compile_keeps_the_remark_on_nearest_exact():
    made = case("resize", [4], size=7, method="nearest")
    assert "nearest-exact" in backend_from("torch-compile").spell_case(made, made.tensors()).remark


def test_a_torch_compile_script_shows_the_fault(compiler):
    script = script_agrees_with_verdict(compiler, SHIPPED["ceil-avg-gradient"])
    assert "@torch.compile(fullgraph=True" in script.text


def test_torch_compile_says_when_it_has_no_cpp_compiler(monkeypatch):
    needs("torch")
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert backend_from("torch-compile").missing() == "install the C++ compiler no-such-compiler"
