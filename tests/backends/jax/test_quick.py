"""A sweep gives XLA only flags that it knows, and leaves a user's own as they are."""

import pytest
from helpers import needs

from padcheck.backends.call import Call
from padcheck.backends.jax.quick import QUICK_COMPILING
from padcheck.backends.registry import backend_from
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy

TELL = "import os; raise ValueError(os.environ['XLA_FLAGS'])"
UNOPTIMISED = "--xla_backend_optimization_level=0"


def flags_in_a_sweep(before="", forking=True):
    needs("jax")
    with Session(backend_from("jax"), quick=True, forking=forking) as session:
        (outcome,) = session.call([Call(f"{before}\n{TELL}", {})])
    return outcome.message.removeprefix("ValueError: ").split()


@pytest.mark.parametrize("forking", [True, False])
def test_a_sweep_compiles_without_optimising(monkeypatch, forking):
    monkeypatch.delenv("XLA_FLAGS", raising=False)
    assert UNOPTIMISED in flags_in_a_sweep("jnp.ones(2) + 1", forking)


def test_a_users_flags_are_the_only_ones(monkeypatch):
    monkeypatch.setenv("XLA_FLAGS", "--xla_cpu_enable_fast_math=true")
    assert flags_in_a_sweep() == ["--xla_cpu_enable_fast_math=true"]


@pytest.mark.parametrize("release", [(0, 4, 30), (0, 11, 0)])
def test_other_releases_get_only_the_flag_that_all_have(release):
    as_that_release = f"import os; del os.environ['XLA_FLAGS']; jax.__version_info__ = {release}"
    assert flags_in_a_sweep(f"{as_that_release}\n{QUICK_COMPILING}") == [UNOPTIMISED]
