"""The worker that holds a live model, and the calls that it takes."""

from __future__ import annotations

import io
import json
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from padcheck.backends.call import Call
from padcheck.backends.kernel.adapter import Kernel
from padcheck.backends.live.framework import Ask
from padcheck.backends.live.frameworks import LIVE_FRAMEWORKS
from padcheck.backends.model import Model
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array

_SERVING = """\
import pickle
import sys

sys.path[:0] = {paths!r}
sys.path.append({root!r})
from padcheck.backends.live.serving import Server

server = Server({workers!r})"""


@dataclass
class ModelHost(Kernel):
    opening: Call = field(kw_only=True, repr=False)
    """Runs the user's code. It is no part of the start, so that a failure has a traceback."""
    paths: list[str] = field(default_factory=list)

    asks = {}

    @classmethod
    def in_file(cls, place: Kernel) -> ModelHost:
        code = f"{place.prelude()}\ny = server.open(kernel)"
        return cls(place.name, opening=_carrying(code, b""))

    @classmethod
    def of(cls, name: str, model: object) -> ModelHost:
        """The worker gets a copy, so nothing that it does reaches the user's own object."""
        try:
            pickled = _pickled(model)
        except Exception as error:
            remedy = "give a function without arguments that makes it"
            raise BadInput(f"{name} can't be sent to a worker ({error}); {remedy}") from None
        opening = _carrying("y = server.open(pickle.loads(x))", pickled)
        return cls(name, opening=opening, paths=[os.path.abspath(path) for path in sys.path])

    def prelude(self) -> str:
        workers = {each.base: each.worker for each in LIVE_FRAMEWORKS}
        root = str(Path(__file__).parents[2])
        return _SERVING.format(paths=self.paths, root=root, workers=workers)


def _pickled(model: object) -> bytes:
    import cloudpickle  # Only the Python API needs it.

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, part: object) -> object:
            for framework in LIVE_FRAMEWORKS:
                if (reduced := framework.reduce(part)) is not NotImplemented:
                    return reduced
            return super().reducer_override(part)

    file = io.BytesIO()
    Pickler(file).dump(model)
    return file.getvalue()


def _carrying(code: str, data: bytes) -> Call:
    x: Any = np.frombuffer(data, np.uint8)
    return Call(code, {"x": x})


def question(request: object) -> Call:
    return _carrying("y = server.answer(x)", json.dumps(request).encode())


def reply_in(values: Array) -> Any:
    return json.loads(values.astype(np.uint8).tobytes())


def read_live(base: str, ask: Ask) -> Model:
    return next(each for each in LIVE_FRAMEWORKS if each.base == base).read(ask)
