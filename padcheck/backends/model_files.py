"""Opens a model file by its suffix, within the limits."""

from __future__ import annotations

import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from padcheck.backends.model import Malformed, Model
from padcheck.core.errors import BadInput

BINARY_BYTES = 2**31
"""Neither protobuf nor FlatBuffers can address more."""
ONNX_TEXT_BYTES = 2**26
PROTOBUF_TEXT_BYTES = 2**23
"""Protobuf text is parsed in Python, at about a megabyte a second."""


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Malformed("it isn't UTF-8 text, as its suffix says") from None


# The readers are imported on use, since the onnx package is slow to import.
def _onnx(path: Path) -> Model:
    from padcheck.backends.onnx.model.file import from_binary

    return from_binary(path.read_bytes())


def _onnx_text(path: Path) -> Model:
    from padcheck.backends.onnx.model.file import from_onnx_text

    return from_onnx_text(_text(path))


def _onnx_protobuf_text(path: Path) -> Model:
    from padcheck.backends.onnx.model.file import from_protobuf_text

    return from_protobuf_text(_text(path))


def _prototxt(path: Path) -> Model:
    from padcheck.backends.caffe.model import CaffeModel
    from padcheck.backends.caffe.prototxt import parse

    net = parse(_text(path))
    # onnx.save writes protobuf text under this suffix too.
    return _onnx_protobuf_text(path) if "graph" in net else CaffeModel(net)


def _tflite(path: Path) -> Model:
    from padcheck.backends.litert.model.file import TfliteModel

    with path.open("rb") as file:
        return TfliteModel(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


FORMATS: dict[str, tuple[Callable[[Path], Model], int]] = {
    ".onnx": (_onnx, BINARY_BYTES),
    **dict.fromkeys([".onnxtxt", ".onnxtext"], (_onnx_text, ONNX_TEXT_BYTES)),
    **dict.fromkeys([".textproto", ".txtpb", ".pbtxt"], (_onnx_protobuf_text, PROTOBUF_TEXT_BYTES)),
    ".tflite": (_tflite, BINARY_BYTES),
    ".prototxt": (_prototxt, PROTOBUF_TEXT_BYTES),
}


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except Malformed as reason:
        raise BadInput(f"{path}: can't be audited: {reason}") from None


def load_model(path: Path) -> Model:
    if not os.path.isfile(path):
        problem = "isn't a file" if os.path.exists(path) else "no such file"
        raise BadInput(f"{path}: {problem}; give the path of one model file")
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
