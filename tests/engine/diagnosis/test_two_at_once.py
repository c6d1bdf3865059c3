"""Two known faults in one large case are named as that pair, and not as a third fault."""

import pytest
from helpers import case, needs, results_on

from padcheck.engine.diagnosis.suspects import suspect
from padcheck.engine.judge import run_trial


@pytest.mark.heavy
def test_a_pair_holds_though_one_of_it_is_idle_on_a_larger_case():
    needs("onnxruntime")
    window = {"filter": [1, 1, 2], "stride": [1, 4, 2], "dilation": 2, "pad": "same_lower"}
    made = case("avg_pool", [1, 3, 4, 12, 16], layout="NDHWC", **window, ceil=True, count_pad=True)
    (result,) = results_on("onnxruntime", [made])
    assert result.causes == ("same-unclamped", "same-ignores-dilation")


@pytest.mark.heavy
def test_a_sweep_suspects_a_pair_though_a_reading_with_no_defined_cell_fits_too(session_of):
    session = session_of("onnxruntime")
    window = {"filter": [1, 1, 2], "stride": [1, 4, 2], "dilation": 2, "pad": "same_lower"}
    made = case("max_pool", [1, 3, 4, 12, 16], layout="NDHWC", **window, ceil=True)
    assert "same-unclamped" in suspect(run_trial(made, session), session.ask).causes


@pytest.mark.heavy
def test_a_pair_is_found_in_a_case_that_is_too_large_to_search():
    needs("tfjs-cpu")
    window = {"filter": [1, 2, 1], "stride": [2, 1, 1], "pad": "same"}
    made = case("max_pool", [1, 28, 6, 6, 33], layout="NCDHW", **window, grad="input")
    (result,) = results_on("tfjs-cpu", [made])
    assert result.causes == ("same-unclamped", "gradient-misplaces-maximum")
