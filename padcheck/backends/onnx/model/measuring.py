"""Fills a walk's gaps from a real run of the graph."""

from __future__ import annotations

from collections.abc import Mapping

import onnx

from padcheck.backends.model import OP_FAILURES, RunCall, Shape, Unreadable, Value
from padcheck.backends.onnx.model.gaps import Gaps
from padcheck.backends.onnx.model.probe import Probe
from padcheck.backends.onnxruntime.measuring import GraphRunner, loading, outputs_in, running

MEASURED = (
    "Some shapes follow from no rule, so they come from a real run of the graph on onnxruntime, "
    "on stand-in data. A length that depends on the data may be another on yours."
)


class Measurer:
    def __init__(self, model: onnx.ModelProto) -> None:
        self._model, self._runner = model, GraphRunner("onnxruntime")
        self._loaded: tuple[object, Probe] | None = None

    def values(self, gaps: Gaps, shapes: Mapping[str, Shape], run: RunCall) -> dict[str, Value]:
        """Raises Unreadable, with the reason why the run gave nothing."""
        asked = gaps.needed, gaps.wanted
        loaded, self._loaded = self._loaded, None  # A run that fails may take the worker with it.
        if loaded and loaded[0] == asked:
            probe = loaded[1]
        else:
            try:
                probe = Probe(self._model, *asked)
            except OP_FAILURES:
                raise Unreadable("the graph is malformed") from None
            run(self._runner, loading(probe.content))
        reply = outputs_in(run(self._runner, running(probe.feeds(shapes))))
        self._loaded = asked, probe
        return probe.values(reply)
