"""Opens a model file by its suffix, within the limits."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from padcheck.backends.caffe.model.formats import CAFFE_FORMATS
from padcheck.backends.keras.model.formats import KERAS_FORMATS
from padcheck.backends.litert.model.formats import LITERT_FORMATS
from padcheck.backends.model import Malformed, Model
from padcheck.backends.onnx.model.formats import ONNX_FORMATS
from padcheck.backends.torch.model.formats import PICKLES, TORCH_FORMATS
from padcheck.core.errors import BadInput

FORMATS = ONNX_FORMATS | LITERT_FORMATS | CAFFE_FORMATS | KERAS_FORMATS | TORCH_FORMATS


@contextmanager
def refusing(path: Path | str) -> Iterator[None]:
    try:
        yield
    except Malformed as reason:
        raise BadInput(f"{path}: can't be read: {reason}") from None


def load_model(path: Path) -> Model:
    if not os.path.isfile(path):
        problem = "isn't a file" if os.path.exists(path) else "no such file"
        remedy = "give the path of one model file"
        if os.path.isdir(path) and any(path.glob("*.yaml")):
            remedy += f", or run its cases with: padcheck run {shlex.quote(str(path))}"
        raise BadInput(f"{path}: {problem}; {remedy}")
    if path.suffix.lower() in PICKLES:
        raise BadInput(f"{path}: {PICKLES[path.suffix.lower()]}")
    if path.suffix.lower() in (".yaml", ".yml"):
        remedy = f"use: padcheck run {shlex.quote(str(path))}"
        raise BadInput(f"{path}: is a case file, not a model; {remedy}")
    if path.suffix.lower() not in FORMATS:
        raise BadInput(f"{path}: not a kind of model that padcheck reads; use {', '.join(FORMATS)}")
    read, limit = FORMATS[path.suffix.lower()]
    with refusing(path):
        if (size := path.stat().st_size) > limit:
            raise Malformed(
                f"its {size:,} bytes are past the limit of {limit >> 20:,} MiB for {path.suffix} "
                "files; an audit needs no weights, so save it without them"
            )
        if not size:
            raise Malformed("it is empty")
        return read(path)
