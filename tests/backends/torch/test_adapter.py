import pytest
from helpers import case, needs, results_on

pytestmark = pytest.mark.heavy


def test_the_newer_keys_of_its_convolutions():
    needs("torch")
    conv = case("conv", [5, 6], filter=3, pad=1)
    sized = case("conv_transpose", [4], filter=3, stride=3, size=13)
    cases = [conv.changed(pad_mode=mode) for mode in ("reflect", "edge", "wrap", "symmetric")]
    cases += [sized, sized.changed(pad=[[1, 0]], size=12), sized.changed(pad=[[0, 1]], size=11)]
    verdicts = [result.verdict for result in results_on("torch", cases)]
    assert verdicts == ["ok", "ok", "ok", "unsupported", "ok", "ok", "unsupported"]


def test_an_odd_norm_of_a_partial_window_shows_two_faults():
    needs("torch")
    made = case("lp_pool", [3], input=[-1, 2, -3], filter=2, stride=2, ceil=True, p=1)
    (result,) = results_on("torch", [made])
    assert (result.output.values.tolist(), result.cause) == ([1, -6], "lp-scales-partial-windows")
    assert "keep their signs" in result.message
