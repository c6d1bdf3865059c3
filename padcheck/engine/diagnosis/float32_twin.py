"""A narrow type is too coarse to measure in, but its fault may be the float32 kernel's too."""

from __future__ import annotations

from copy import copy

from padcheck.core.probing import Ask, other_inputs
from padcheck.core.trial import Trial
from padcheck.core.verdict import differing


def alike_in_float32(mismatch: Trial, ask: Ask) -> Trial | None:
    """The case in float32, if rounding its wrong values gives this type's on several inputs."""
    case, own, _, _ = mismatch
    if case.dtype == "float32" or mismatch.verdict != "value":
        return None
    twin, trials = case.changed(dtype=None, quant=None), []
    for data in (own, *other_inputs(own, case)):
        answer, in_float32, in_type = case.answer(data), ask(twin, data), ask(case, data)
        if answer is None or in_float32.values is None or in_type.values is None:
            return None
        if not in_float32.shape == in_type.shape == answer.values.shape:
            return None
        theirs = copy(answer)
        theirs.values = in_float32.values.astype(float)
        if differing(theirs, in_type) is not None:
            return None
        trials.append(Trial(twin, data, answer, in_float32))
    return trials[0] if trials[0].verdict == "value" else None
