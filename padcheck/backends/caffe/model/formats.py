"""The kind of file that holds a Caffe net. Its reader is imported on use."""

from __future__ import annotations

from pathlib import Path

from padcheck.backends.model import PROTOBUF_TEXT_BYTES, Model, ModelFormat


def _read(path: Path) -> Model:
    from padcheck.backends.caffe.model.file import from_file

    return from_file(path)


CAFFE_FORMATS = {".prototxt": ModelFormat(_read, PROTOBUF_TEXT_BYTES)}
