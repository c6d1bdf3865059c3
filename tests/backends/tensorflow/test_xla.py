import pytest
from fusing import FUSED, fused_verdicts
from helpers import needs, script_agrees_with_verdict

from padcheck.backends.registry import backend_from
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy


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
