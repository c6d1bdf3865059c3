"""Which stage is at fault, where the parts of a route fail in different ways."""

import pytest
from helpers import case

from padcheck.backends.registry import backend_from
from padcheck.core.outcome import Outcome
from padcheck.core.trial import Prepared

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize(
    ("status", "stage", "reason"),
    [
        ("error", "source", "TensorFlow itself refuses it too"),
        ("crash", "converter", "TensorFlow itself refuses it, and tf2onnx crashes on it"),
        ("timeout", "converter", "TensorFlow itself refuses it, and tf2onnx hangs on it"),
    ],
)
def test_a_refusal_by_the_source_does_not_account_for_a_crash_or_a_hang(status, stage, reason):
    mismatch = Prepared.of(case("max_pool", [4], filter=2, stride=2)).ending_in(Outcome(status))

    def make(call):
        return Outcome(status if "tf2onnx" in call.code else "error")

    blame = backend_from("tf2onnx").blamed(mismatch, make).blame
    assert (blame.stage, blame.reason) == (stage, reason)
