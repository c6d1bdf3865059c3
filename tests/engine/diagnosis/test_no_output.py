"""A backend may return cells for a case that has no output on just one of its axes."""

import numpy as np
from helpers import case

from padcheck.core.outcome import Outcome
from padcheck.core.trial import Trial
from padcheck.engine.diagnosis.evidence import fitting
from padcheck.engine.diagnosis.readings import readings


def causes_fitting(made, cells):
    trial = Trial(made, made.tensors(), None, Outcome.of(np.float32(cells)))
    return {cause for each in fitting(trial, readings(made)).shown for cause in each.causes}


def test_an_unpool_of_nothing_is_named_though_another_axis_has_a_window_in_padding():
    keys = {"filter": [1, 3], "stride": 1, "pad": [[1, 1], [0, 0]], "pass_size": True}
    assert "unpool-of-nothing" in causes_fitting(case("pool_unpool", [1, 1], **keys), [[[[0]]]])


def test_a_box_filter_with_no_output_has_no_tie_to_tip():
    made = case("resize", [1, 3], scale=[0.6, 1], method="box", antialias=True)
    assert causes_fitting(made, made.tensors().x) == {"size-rounded"}
