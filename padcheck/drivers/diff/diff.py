"""Tells what the two sides of a diff are, and compares them as models or as calls."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from padcheck.backends.model import Model
from padcheck.core.errors import BadInput
from padcheck.core.lengths import read_lengths
from padcheck.core.text import counted
from padcheck.drivers.audit.measuring import measured
from padcheck.drivers.diff.calls.compare import diff_calls
from padcheck.drivers.diff.calls.opening import Written
from padcheck.drivers.diff.models.diff import Opened, diff_models
from padcheck.drivers.diff.models.one_call import OneCall
from padcheck.drivers.diff.result import Diff
from padcheck.drivers.models import NotAModel, model_name, opened_model
from padcheck.engine.workers.session import DEFAULT_TIMEOUT


def run_diff(
    a: object,
    b: object,
    shapes: Sequence[str] = (),
    sizes: range | None = None,
    dtype: str | None = None,
    filter: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    require_all: bool = False,
) -> Diff:
    """Each side is a model file, FILE.py:NAME, a live model or a call."""
    with ExitStack() as stack:
        models = [stack.enter_context(_model_or_none(spec, timeout)) for spec in (a, b)]
        if any(models):
            if dtype or (filter and all(models)):
                option = "--dtype" if dtype else "--filter"
                raise BadInput(f"{option}: is for calls and functions, and a model has its own")
            ours, theirs = (
                _beside_a_model(a, models[0], filter),
                _beside_a_model(b, models[1], filter),
            )
            found = diff_models(ours, theirs, shapes, sizes, timeout)
            return _requiring_all(found) if require_all else found
    if not isinstance(a, str) or not isinstance(b, str):
        raise BadInput("write a function as FILE.py:NAME")
    if len(shapes) > 1:
        raise BadInput("--shape: a call or a function has one input; give one shape")
    written = [Written(spec, _is_call(spec)) for spec in (a, b)]
    return diff_calls(written, next(iter(shapes), None), dtype or "float32", sizes, filter, timeout)


def _beside_a_model(spec: object, model: Model | None, filter: str | None) -> Opened:
    name = model_name(spec)
    if model is None and not _is_call(spec):
        raise BadInput(
            f"{name} is a plain function, and the other side is a model; wrap it in a torch or "
            "Keras model, or give the call that padcheck identify prints for it"
        )
    lengths = None if filter is None else tuple(read_lengths("--filter", filter, "3x3"))
    return Opened(name, model or OneCall(name, lengths))


def _is_call(spec: object) -> bool:
    return isinstance(spec, str) and "(" in spec and not os.path.exists(spec.split(":")[0])


@contextmanager
def _model_or_none(spec: object, timeout: float) -> Iterator[Model | None]:
    """None for a call or a plain function."""
    with ExitStack() as stack:
        try:
            model = None if _is_call(spec) else stack.enter_context(opened_model(spec, timeout))
        except NotAModel:
            model = None
        yield model and stack.enter_context(measured(model, timeout))


def _requiring_all(found: Diff) -> Diff:
    judged = {*found.sizes.hazardous, *found.sizes.safe} if found.sizes else set()
    skipped = [size for size in found.asked_sizes or () if size not in judged]
    if found.unpaired:
        problem = f"--require-all: {counted(len(found.unpaired), 'layer')} couldn't be compared"
    elif skipped:
        problem = f"--require-all: some layers couldn't be compared at input size {skipped[0]}"
    else:
        return found
    return replace(found, problems=[*found.problems, problem])
