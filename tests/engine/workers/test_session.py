import pytest
from helpers import case, kernel, needs, padcheck, results_on, write

from padcheck.backends.registry import backend_from
from padcheck.engine.workers.session import Session


def named(*names):
    return [case("max_pool", [4], filter=2, stride=2, name=name) for name in names]


def test_a_misbehaving_case_costs_only_itself():
    names = ["abort", "fine", "hang", "noisy", "exit", "refuse", "decline", "none", "last"]
    results = results_on(kernel("by_name"), named(*names), timeout=2)
    verdicts = ["crash", "ok", "timeout", "ok", "crash", "error", "unsupported", "error", "ok"]
    assert [result.verdict for result in results] == verdicts
    assert "last words" in results[0].message
    assert results[6].message == "not written yet"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def other(): pass", "no attribute 'f'"),
        ("def f(:", "SyntaxError"),
        ("exit(7)", "status 7"),
    ],
)
def test_a_named_backend_that_cannot_start_exits_2(tmp_path, source, message):
    write(tmp_path / "k.py", source)
    write(tmp_path / "c.yaml", "{op: max_pool, shape: [4], filter: 2, stride: 2}")
    done = padcheck("run", ".", "-b", "mine=k.py:f", "-b", kernel("right", "b"), "--exit-zero", cwd=tmp_path)  # fmt: skip
    assert done.returncode == 2
    assert "mine can't start" in done.stderr
    assert message in done.stderr


@pytest.mark.heavy
def test_cases_joined_for_a_diagnosis_end_as_they_do_alone():
    needs("openvino")
    pools = [case("max_pool", [n], filter=2, stride=2, pad=1, ceil=True) for n in (3, 4, 7)]
    refused = case("lp_pool", [1], filter=2, stride=2, ceil=True)
    unsupported = case("pad", [4], pad=1, mode="wrap")

    def endings(outcomes):
        return [(e.status, e.shape, e.values is not None and e.values.tobytes()) for e in outcomes]

    with Session(backend_from("openvino")) as session:
        for cases in ([unsupported, *pools], [*pools, refused]):
            tasks = [(each, each.tensors()) for each in cases]
            assert endings(session.run_as_one(tasks)) == endings(session.run(tasks))


def test_calls_that_take_several_requests_are_each_answered_in_turn():
    sizes = [3, 50_000, 4, 20_000, 20_001, 5]
    cases = [case("max_pool", [size], filter=1, stride=1) for size in sizes]
    with Session(backend_from(kernel("right"))) as session:
        outcomes = session.run([(made, made.tensors()) for made in cases])
    assert [outcome.shape[-1] for outcome in outcomes] == sizes
