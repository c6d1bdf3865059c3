"""Tells what the two sides of a diff are, and compares them as models or as calls."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from padcheck.backends.model import Model
from padcheck.core.errors import BadInput
from padcheck.core.text import counted
from padcheck.drivers.audit.measuring import measured
from padcheck.drivers.diff.models.diff import Opened, diff_models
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
        if models[0] and models[1]:
            if dtype or filter:
                option = "--dtype" if dtype else "--filter"
                raise BadInput(f"{option}: is for calls and functions, and a model has its own")
            sides = Opened(model_name(a), models[0]), Opened(model_name(b), models[1])
            found = diff_models(*sides, shapes, sizes, timeout)
            return _requiring_all(found) if require_all else found
    if any(models):
        model, other = map(model_name, (a, b) if models[0] else (b, a))
        raise BadInput(
            f"{model} is a model and {other} isn't; give two models, or two calls or functions"
        )
    if not isinstance(a, str) or not isinstance(b, str):
        raise BadInput("write a function as FILE.py:NAME")
    if len(shapes) > 1:
        raise BadInput("--shape: a call or a function has one input; give one shape")
    # TO calls: wire diff_calls(a, b, shapes[0] if shapes else None, dtype or "float32", ...) here.
    raise BadInput("two calls can't be compared yet")


@contextmanager
def _model_or_none(spec: object, timeout: float) -> Iterator[Model | None]:
    """None for a call or a plain function."""
    is_call = isinstance(spec, str) and "(" in spec and not os.path.exists(spec.split(":")[0])
    with ExitStack() as stack:
        try:
            model = None if is_call else stack.enter_context(opened_model(spec, timeout))
        except NotAModel:
            model = None
        yield model and stack.enter_context(measured(model, timeout))


def _requiring_all(found: Diff) -> Diff:
    if not found.unpaired:
        return found
    problem = f"--require-all: {counted(len(found.unpaired), 'layer')} couldn't be compared"
    return replace(found, problems=[*found.problems, problem])
