"""The kinds of file that hold an ONNX model."""

from __future__ import annotations

from mmap import ACCESS_READ, mmap
from pathlib import Path

from padcheck.backends.model import (
    BINARY_BYTES,
    PROTOBUF_TEXT_BYTES,
    Model,
    ModelFormat,
    model_text_of,
)

ONNX_TEXT_BYTES = 2**26


# The readers are imported on use, since the onnx package is slow to import.
def _read_binary(path: Path) -> Model:
    from padcheck.backends.onnx.model.file import from_binary

    # Nearly all of a file is weights, and reading it first would copy those twice.
    with path.open("rb") as file:
        return from_binary(memoryview(mmap(file.fileno(), 0, access=ACCESS_READ)))


def _read_onnx_text(path: Path) -> Model:
    from padcheck.backends.onnx.model.file import from_onnx_text

    return from_onnx_text(model_text_of(path))


def read_protobuf_text(path: Path) -> Model:
    from padcheck.backends.onnx.model.file import from_protobuf_text

    return from_protobuf_text(model_text_of(path))


ONNX_FORMATS = {
    ".onnx": ModelFormat(_read_binary, BINARY_BYTES),
    **dict.fromkeys([".onnxtxt", ".onnxtext"], ModelFormat(_read_onnx_text, ONNX_TEXT_BYTES)),
    **dict.fromkeys(
        [".textproto", ".txtpb", ".pbtxt"], ModelFormat(read_protobuf_text, PROTOBUF_TEXT_BYTES)
    ),
}
