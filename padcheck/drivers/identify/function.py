"""A user's function, called in a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from padcheck.backends.kernel.adapter import Kernel
from padcheck.backends.registry import function_from
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array
from padcheck.core.outcome import Outcome
from padcheck.core.text import shape_text
from padcheck.engine.workers.memory import FOR_ANY_CALL, FOR_EACH_CELL
from padcheck.engine.workers.session import CannotStart, Session

Function = Callable[[Array], Array]


@contextmanager
def function_in_worker(spec: str, timeout: float) -> Iterator[Function]:
    """A call that gives no array raises BadInput."""
    with Session(function_from(spec), timeout) as session:
        yield lambda x: result_for(spec, session, np.ascontiguousarray(x, np.float32))


def result_for(spec: str, session: Session, x: Array) -> Array:
    """`session` is of the function that `spec` names. Raises BadInput."""
    call = replace(Kernel.plain_call(x), memory=FOR_ANY_CALL + FOR_EACH_CELL * x.size)
    try:
        (outcome,) = session.call([call])
    except CannotStart as failure:
        raise BadInput(f"{spec} can't be loaded: {failure}") from None
    if outcome.values is None:
        given = f"{x.dtype} {shape_text(x.shape)} with values from {x.min():.3g} to {x.max():.3g}"
        raise BadInput(f"{spec}, given {given}, {_failure(outcome)}")
    return outcome.values


def _failure(outcome: Outcome) -> str:
    if outcome.status == "output":
        return "returned too large an array; use a smaller shape"
    if outcome.status == "timeout":
        return f"gave {outcome.message}; --timeout allows longer"
    if outcome.status == "crash":
        return f"crashed: {outcome.message}"
    if outcome.message.startswith("the kernel returned"):
        return outcome.message.removeprefix("the kernel ")
    return f"failed: {outcome.message}\n{outcome.traceback}".strip()
