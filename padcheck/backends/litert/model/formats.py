"""The kind of file that holds a LiteRT model. Its reader is imported on use."""

from __future__ import annotations

from pathlib import Path

from padcheck.backends.model import BINARY_BYTES, Model, ModelFormat


def _read(path: Path) -> Model:
    from padcheck.backends.litert.model.file import from_file

    return from_file(path)


LITERT_FORMATS = {".tflite": ModelFormat(_read, BINARY_BYTES)}
