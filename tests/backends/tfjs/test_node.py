import pytest
from helpers import case, needs, results_on

from padcheck.backends.registry import backend_from, select
from padcheck.engine.judge import live_result
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy

BROWSERS = ["tfjs-webgl", "tfjs-webgpu"]


@pytest.fixture(scope="module", params=BROWSERS)
def session(request):
    """Shaders are slow to compile, so these tests run only the cases that they look at."""
    needs(request.param)
    with Session(backend_from(request.param)) as started:
        yield started


def result_on(session, made):
    return live_result(made, session)


def test_a_wasm_kernel_that_overruns_its_output_harms_no_later_case():
    needs("tfjs-wasm")
    overrun = case("conv", [1, 8, 8, 2], layout="NHWC", filter=[4, 1], stride=[3, 1], pad=1)
    innocent = [case("conv", [size, size], filter=2) for size in range(2, 12)]
    with Session(backend_from("tfjs-wasm"), timeout=10) as session:
        for made in innocent:
            session.ask(overrun, overrun.tensors())
            assert result_on(session, made).verdict == "ok"


def test_a_fault_is_not_mistaken_for_its_neighbour():
    needs("tfjs-cpu")
    longer = case("max_pool", [2], filter=1, stride=1, pad=1, ceil=True)
    dilated = case("conv", [4, 4, 4], layout="DHW", filter=2, dilation=2, pad="same", grad="input")
    causes = [(r.cause, *r.other_causes) for r in results_on("tfjs-cpu", [longer, dilated])]
    assert causes == [("ceil-keeps-outside-window",), ("dilation-refused",)]


def test_a_gradient_is_unsupported_only_where_its_kernel_is_missing():
    needs("tfjs-cpu", "tfjs-wasm")
    cases = [
        case("conv", [4, 4], filter=2, grad="input"),
        case("conv", [4, 4], filter=2, grad="weights"),
        case("conv_transpose", [2, 2, 2], layout="DHW", filter=2, grad="input"),
    ]
    assert [r.verdict for r in results_on("tfjs-cpu", cases)] == ["ok", "ok", "unsupported"]
    assert [r.verdict for r in results_on("tfjs-wasm", cases)] == ["ok", *["unsupported"] * 2]


def test_a_wasm_sweep_stays_small_on_a_pool_that_asks_for_gigabytes():
    needs("tfjs-wasm")
    no_output = case("max_pool", [1], filter=2, stride=3)
    with Session(select(["tfjs-wasm"]).backends[0], quick=True) as session:
        worker = session.start()
        assert session.ask(no_output, no_output.tensors()).values is None
        # A worker that has grown large is replaced.
        assert session.start() is worker
