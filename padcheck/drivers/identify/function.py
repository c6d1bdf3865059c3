"""A user's function, called in a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from padcheck.backends.registry import frameworks_by_module, function_from
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array
from padcheck.core.outcome import Outcome
from padcheck.core.text import shape_text
from padcheck.engine.workers.memory import FOR_ANY_CALL, FOR_EACH_CELL
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.worker import CannotStart

Function = Callable[[Array], Array]


class InWorker:
    """FILE.py:FUNCTION. Whoever makes one closes its session."""

    def __init__(self, spec: str, timeout: float) -> None:
        self.spec, self._kernel = spec, function_from(spec)
        self.session = Session(self._kernel, timeout)

    def result(self, x: Array) -> Array:
        """A call that gives no array raises BadInput."""
        call = replace(self._kernel.plain_call(x), memory=FOR_ANY_CALL + FOR_EACH_CELL * x.size)
        try:
            (outcome,) = self.session.call([call])
        except CannotStart as failure:
            raise BadInput(f"{self.spec} can't be loaded: {failure}") from None
        if outcome.values is None:
            values = f"values from {x.min():.3g} to {x.max():.3g}"
            given = f"{x.dtype} {shape_text(x.shape)} with {values}"
            raise BadInput(f"{self.spec}, given {given}, {_failure(outcome)}")
        return outcome.values

    def frameworks(self) -> list[str]:
        """Those whose modules its code uses."""
        by_module = frameworks_by_module()
        (outcome,) = self.session.call([self._kernel.imports_call(list(by_module))])
        uses = [] if outcome.values is None else outcome.values.tolist()
        return [name for name, used in zip(by_module.values(), uses, strict=False) if used]


@contextmanager
def function_in_worker(spec: str, timeout: float) -> Iterator[Function]:
    function = InWorker(spec, timeout)
    with function.session:
        yield lambda x: function.result(np.ascontiguousarray(x, np.float32))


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
