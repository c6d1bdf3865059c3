import pytest
from helpers import SHIPPED, case, needs, script_agrees_with_verdict

from padcheck.backends.registry import backend_from
from padcheck.engine.workers.session import Session

LARGE = case("conv", [2, 20, 24, 6], layout="NHWC", groups=6, filter=3, pad="same", name="large")


@pytest.mark.parametrize(
    ("backend", "names"),
    [
        ("torch", ["unpool-14-size-guessed", "large"]),
        ("tensorflow", ["max-of-minus-infinity", "large"]),
        ("jax", ["resize-cubic-kernel", "large"]),
        ("onnxruntime", ["same-stride-4-conv", "same-dilated-conv", "no-output-max-pool", "no-output-conv", "large"]),
        ("tfjs-cpu", ["crop-56-to-28-linear", "same-2d-conv", "no-output-conv", "large"]),
        ("tfjs-wasm", ["same-3d-max-pool", "googlenet-pool", "ceil-window-starts-in-padding"]),
    ],
)  # fmt: skip
def test_a_script_fails_exactly_where_the_backend_does(backend, names):
    needs(backend)
    with Session(backend_from(backend)) as session:
        for name in names:
            script = script_agrees_with_verdict(session, SHIPPED.get(name, LARGE))
            assert "padcheck" not in script.text
            assert len(script.text.splitlines()) < 70
