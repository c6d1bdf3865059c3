"""A layer's bias. A call's is zero and no key of its case, so a port would leave it out."""

from __future__ import annotations

from padcheck.core.case import Case


def with_a_bias(case: Case) -> Case:
    """In the last step that has weights, if any has."""
    last = next((step for step in reversed(case.chain) if step.w_shape), None)
    return _with_steps(case, [_biased(step) if step is last else step for step in case.chain])


def with_its_calls_biases(case: Case) -> Case:
    if case.grad or not case.has_output:
        return case
    if case.call:
        return with_a_bias(case) if case.call.has_bias else case
    steps = [_biased(step) if step.call and step.call.has_bias else step for step in case.chain]
    return _with_steps(case, steps)


def _biased(step: Case) -> Case:
    if step.w_shape is None or step.field_values()["bias"] is not None:
        return step
    bias = [channel % 7 + 1 for channel in range(step.y_shape[1])]
    return step.changed(bias=bias).read_from(step.call)


def _with_steps(case: Case, steps: list[Case]) -> Case:
    return case.changed(steps=tuple(steps)).read_from(case.call) if case.is_chain else steps[0]
