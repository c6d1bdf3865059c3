"""A model whose shapes come from a real run, in a worker, wherever no rule gives them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call
from padcheck.backends.model import Layers, Model, Shape, Unreadable
from padcheck.core.layer import Array
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, Session
from padcheck.engine.workers.worker import CannotStart


@contextmanager
def measured(model: Model, timeout: float = DEFAULT_TIMEOUT) -> Iterator[Model]:
    """One worker serves all sizes. It starts only if it is needed, and ends with the block."""
    with ExitStack() as workers:
        yield _Measured(model, workers, timeout)


class _Measured(Model):
    def __init__(self, model: Model, workers: ExitStack, timeout: float) -> None:
        self._model, self._workers, self._timeout = model, workers, timeout
        self._session: Session | None = None
        self.inputs, self.backend = model.inputs, model.backend
        self.channels_last, self.opset = model.channels_last, model.opset

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        return self._model.measured_layers(shapes, self._run)

    def _run(self, backend: Backend, call: Call) -> Array:
        if remedy := backend.missing():
            raise Unreadable(f"{backend.name} isn't installed; {remedy}")
        if self._session is None:
            self._session = self._workers.enter_context(Session(backend, self._timeout))
        try:
            (outcome,) = self._session.call([call])
        except CannotStart as failure:
            raise Unreadable(f"{backend.name} can't start: {failure}") from None
        if outcome.values is None:
            raise Unreadable(f"on stand-in data, {backend.name} ended with: {outcome.message}")
        return outcome.values
