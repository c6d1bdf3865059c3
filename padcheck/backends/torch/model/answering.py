"""In a worker: answers the questions of live.py about a torch model."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from math import prod
from typing import Any

from padcheck.backends.torch.model.hollow import run_hollow, twin_of
from padcheck.backends.torch.model.tracing import TooManyOps, Trace, torch

Shapes = Mapping[str, Sequence[int]]

_SMALL_INPUT = 2**19
"""Up to so many cells, one real run is quicker than loading what meta tensors need."""
_OF_SIZES = re.compile(r"size|shape|dimension|height|width|length|divisible|multiple of", re.I)
_OF_THE_LAYOUT = re.compile(r"channels|\b[1-5]-?D\b")
_OF_MEMORY = re.compile(r"allocate|out of memory", re.I)


def answer(model: Any, request: Mapping[str, Any]) -> object:
    runner = _runner_of(model)
    if "shapes" not in request:
        return list(runner.inputs)
    try:
        return runner.traced(request["shapes"], request["most_nodes"])
    except TooManyOps:
        raise RuntimeError(f"it runs more than {request['most_nodes']:,} ops") from None


class Runner:
    def __init__(self, model: Any) -> None:
        with suppress(NotImplementedError):  # An exported program's module has only one mode.
            model.eval()
        self._model, self.inputs = model, _inputs_of(model)
        self._has_run = False
        self._twin: Any = None
        self._needs_cells = False
        self._real_stops: set[str] = set()

    def traced(self, shapes: Shapes, most_nodes: int) -> object:
        is_first = not self._has_run and not self._real_stops
        is_small = sum(map(prod, shapes.values())) <= _SMALL_INPUT
        tries_hollow = not self._needs_cells and not (is_first and is_small)
        if tries_hollow and (found := self._hollow(shapes, most_nodes)):
            return found
        trace, failure = self._real(shapes, most_nodes)
        if failure is None:
            self._has_run, self._needs_cells = True, self._needs_cells or tries_hollow
        return _reply(trace, failure)

    def _real(self, shapes: Shapes, most_nodes: int) -> tuple[Trace, Exception | None]:
        """A failure is returned only if it is the model's own, and is due to the input's size."""
        trace, failure = self._run(self._model, shapes, False, most_nodes)
        if failure and str(trace.failed_at) not in self._real_stops and self._runs_plainly(shapes):
            # That run may have been needed, as it is to give a lazy module its weights.
            trace, failure = self._run(self._model, shapes, False, most_nodes)
            if failure:
                raise RuntimeError(f"it runs, but padcheck can't trace it: {failure}")
        if failure:
            if not self._is_for_its_size(failure, trace):
                raise failure
            self._real_stops.add(str(trace.failed_at))
        return trace, failure

    def _runs_plainly(self, shapes: Shapes) -> bool:
        with suppress(Exception), torch.no_grad():
            self._call(self._model, self._random_inputs(shapes, False))
            return True
        return False

    def _hollow(self, shapes: Shapes, most_nodes: int) -> object:
        """None if it fails anywhere but where a real run has, as it may only lack the cells."""
        try:
            self._twin = twin_of(self._model) if self._twin is None else self._twin
        except Exception:
            return None
        trace, failure = self._run(self._twin, shapes, True, most_nodes)
        if failure is None:
            return _reply(trace, None)
        is_known = str(trace.failed_at) in self._real_stops and "meta" not in str(failure).lower()
        return _reply(trace, failure) if is_known and _OF_SIZES.search(str(failure)) else None

    def _is_for_its_size(self, failure: Exception, trace: Trace) -> bool:
        """As opposed to an input of the wrong kind, or a fault in the model's code."""
        message = str(failure)
        if isinstance(failure, MemoryError) or _OF_MEMORY.search(message):
            return False
        if self._has_run:
            return True
        is_at_the_start = not any("conv" in op for op, *_ in trace.nodes)
        if is_at_the_start and _OF_THE_LAYOUT.search(message):
            return False
        is_a_check = isinstance(failure, RuntimeError | ValueError | AssertionError)
        return is_a_check and bool(_OF_SIZES.search(message))

    def _run(
        self, model: Any, shapes: Shapes, is_hollow: bool, most_nodes: int
    ) -> tuple[Trace, Exception | None]:
        trace = Trace(model, run_hollow if is_hollow else _run_really, most_nodes)
        with torch.inference_mode():
            given = self._random_inputs(shapes, is_hollow)
            for tensor in given.values():
                trace.named_anew(tensor)
            try:
                with trace.recording():
                    self._call(model, given)
            except Exception as failure:
                return trace, failure
        return trace, None

    def _random_inputs(self, shapes: Shapes, is_hollow: bool) -> dict[str, Any]:
        weights = (each for each in self._model.parameters() if each.is_floating_point())
        like = next(weights, torch.empty(0))
        device = "meta" if is_hollow else like.device
        torch.manual_seed(0)
        return {n: torch.rand(shapes[n], dtype=like.dtype, device=device) for n in self.inputs}

    def _call(self, model: Any, given: Mapping[str, Any]) -> None:
        keywords = {name: given[name] for name, is_named in self.inputs.items() if is_named}
        model(*[given[name] for name in given if name not in keywords], **keywords)


@cache
def _runner_of(model: Any) -> Runner:
    return Runner(getattr(model, "_orig_mod", model))  # That is what torch.compile wraps.


def _inputs_of(model: Any) -> dict[str, bool]:
    """The parameters that forward needs, or else its first. True for one that takes a keyword."""
    try:
        parameters = list(inspect.signature(model.forward).parameters.values())
    except ValueError:  # TorchScript's has no signature.
        parameters = []
    named = [
        each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    needed = [each for each in named if each.default is each.empty] or named[:1]
    return {each.name: each.kind == each.KEYWORD_ONLY for each in needed} or {"input": False}


def _run_really(op: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    return op(*args, **kwargs)


def _reply(trace: Trace, failure: Exception | None) -> object:
    stop = failure and [*(trace.failed_at or ()), str(failure) or type(failure).__name__]
    return {"nodes": trace.nodes, "tensors": trace.tensors, "stop": stop}
