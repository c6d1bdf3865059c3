import kernels
import pytest
from helpers import case, needs, reference, results_on

from padcheck import api
from padcheck.backends.call import Unsupported
from padcheck.backends.registry import backend_from, backend_names
from padcheck.core.program import program_of

PADDED = {"filter": 3, "stride": 2, "pad": 1, "ceil": True}


def test_every_window_is_divided_by_it():
    assert reference("avg_pool", [2, 2], input="ramp", filter=2, stride=2, divisor=1) == [[10]]
    assert reference("avg_pool", [4], input="ramp", divisor=2, **PADDED) == [1.5, 4.5, 2]
    assert api.case(op="avg_pool", shape=[4], filter=2, stride=2, divisor_override=3).divisor == 3


def test_a_kernel_gets_it_only_if_it_asks():
    def counts(case, x, weights):
        return kernels.right(case, x, weights)

    cases = [case("avg_pool", [5], divisor=7, **PADDED), case("avg_pool", [5], **PADDED)]
    assert [each.results[0].verdict for each in api.run(cases, counts).cases] == ["unsupported", "ok"]  # fmt: skip
    counts.divisor = True
    ((_, result),) = api.run(cases, counts).mismatches
    assert (result.cause, result.other_causes) == ("divisor-ignored", ())


@pytest.mark.parametrize("name", backend_names())
@pytest.mark.parametrize(
    ("plain", "newer"),
    [
        (case("avg_pool", [4, 4], filter=2, stride=2), {"divisor": 3}),
        (case("pad", [4, 4], pad=0), {"pad": -1}),
    ],
)
def test_no_adapter_drops_a_newer_key(name, plain, newer):
    def code(made):
        try:
            return backend_from(name).spell_program(program_of(made), made.tensors()).identity
        except Unsupported:
            return None

    assert code(plain.changed(**newer)) is None or code(plain.changed(**newer)) != code(plain)


@pytest.mark.heavy
@pytest.mark.parametrize(("backend", "ceil"), [("torch", True), ("jax", False)])
def test_frameworks_divide_by_it(backend, ceil):
    needs(backend)
    keys = PADDED | {"ceil": ceil, "divisor": 5}
    cases = [case("avg_pool", [6] * rank, layout="DHW"[-rank:], **keys) for rank in (1, 2, 3)]
    cases += [made.changed(grad="input") for made in cases]
    assert [result.verdict for result in results_on(backend, cases)] == ["ok"] * 6
