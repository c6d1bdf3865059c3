"""Runs a whole graph on ONNX Runtime, to learn the shapes of its tensors."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from padcheck.backends.call import Call
from padcheck.backends.model import SMALL_CELLS
from padcheck.backends.onnxruntime.adapter import OnnxRuntime
from padcheck.core.layer import Array

MOST_MEMORY = 8 * 2**30

_PRELUDE = f"""
import json
loaded = []

def load(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # This takes each shape as soon as its tensor is made, so that the tensor can be freed.
    options.execution_order = onnxruntime.ExecutionOrder.PRIORITY_BASED
    options.log_severity_level = 4
    loaded[:] = [onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])]

def described(output):
    is_small = output.size <= {SMALL_CELLS} and output.dtype.kind in "fiub"
    return {{"type": output.dtype.name, "cells": output.tolist() if is_small else None}}
"""
_RUN = f"""
if not loaded:  # A call that kills a worker is made again in a fresh one.
    raise RuntimeError("it crashed, or took more than {MOST_MEMORY >> 30} GiB")
inputs = {{name: arrays[f"x{{n}}"] for n, name in enumerate(json.loads(names.tobytes()))}}
outputs = loaded[0].run(None, inputs)
y = np.frombuffer(json.dumps(list(map(described, outputs))).encode(), np.uint8)
"""


class GraphRunner(OnnxRuntime):
    """It keeps the last model, so that many sizes cost one load."""

    worker_prelude = _PRELUDE


def loading(model: bytes) -> Call:
    arrays = {"model": np.frombuffer(model, np.uint8)}
    return Call("load(model.tobytes())\ny = None", arrays, memory=MOST_MEMORY)


def running(feeds: Mapping[str, Array]) -> Call:
    """The inputs' names travel as data, since they are a file's own text."""
    arrays = {f"x{number}": array for number, array in enumerate(feeds.values())}
    arrays["names"] = np.frombuffer(json.dumps(list(feeds)).encode(), np.uint8)
    return Call(_RUN, arrays, memory=MOST_MEMORY)


def outputs_in(values: Array) -> list[dict[str, Any]]:
    """Each output's `type`, and its `cells` if they are few."""
    return list(json.loads(values.astype(np.uint8).tobytes()))
