"""A batch's resizes share their weights, and each gives what it would without that."""

import numpy as np
import pytest
from helpers import case

from padcheck.backends.call import Call
from padcheck.backends.jax.batches import jitted_together
from padcheck.core.verdict import judge

pytestmark = pytest.mark.heavy

RULES = [
    {"method": "linear"},
    {"method": "linear", "antialias": True},
    {"method": "linear", "coordinates": "align_corners"},
    {"method": "cubic"},
    {"method": "cubic", "cubic_a": -0.5, "exclude_outside": True},
]


@pytest.fixture
def session(session_of):
    session = session_of("jax")
    session.start()
    if not session.backend.facts["version"].startswith("0.10."):
        pytest.skip("only JAX 0.10 shares weights")
    return session


def twins(rule, **more):
    return [
        case("resize", [5], size=3, **rule, **more),
        case("resize", [1, 5], size=[1, 3], **rule, **more),
        case("resize", [5, 1], size=[3, 1], **rule, **more),
    ]


def calls_for(session, cases):
    return [session.spell_one(made, made.tensors()) for made in cases]


def test_shared_weights_change_no_cell(session):
    calls = calls_for(session, [made for rule in RULES for made in twins(rule)])
    batch = jitted_together(calls)
    code = batch.code.replace("@sharing_weights()\n", "")
    assert code != batch.code
    (unshared,) = session.call([Call(f"{code}\ny = np.concatenate(y, None)", batch.arrays)])
    shared = [outcome.values for outcome in session.call_fused(calls)]
    np.testing.assert_array_equal(np.concatenate(shared, None), unshared.values)


@pytest.mark.parametrize("rule", RULES[1:3])
def test_twins_trace_to_far_fewer_operations_than_each_alone(session, rule):
    def operations(cases):
        batch = jitted_together(calls_for(session, cases))
        counting = f"y = [len(layer.trace({', '.join(batch.arrays)}).jaxpr.eqns)]"
        (outcome,) = session.call([Call(f"{batch.code}\n{counting}", batch.arrays)])
        return outcome.values[0]

    assert operations(twins(rule)) < 0.6 * sum(operations([made]) for made in twins(rule))


def test_a_batch_may_hold_a_resize_and_its_gradient(session):
    cases = [*twins(RULES[0], grad="input"), *twins(RULES[0])]
    outcomes = session.call_fused(calls_for(session, cases))
    answers = [made.answer(made.tensors()) for made in cases]
    assert list(map(judge, answers, outcomes)) == ["ok"] * 6
