"""Takes the config out of a .keras or an HDF5 file. The weights in it are never read."""

from __future__ import annotations

import json
import lzma
import zipfile
import zlib
from pathlib import Path
from typing import Any

from padcheck.backends.live.framework import Ask
from padcheck.backends.model import Malformed, Model, ModelFormat

CONFIG_BYTES = 2**26
FILE_BYTES = 2**40
"""Only the config is read, so the weights may be of any size."""

_ZIP_FAILURES = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)
_OTHER_FAILURES = (OSError, RuntimeError, ValueError, TypeError, KeyError)
_WHOLE_MODEL = "save the whole model with model.save, or give the live one as FILE.py:NAME"


# The readers are imported on use, so that other formats don't wait for their tables of calls.
def read_keras(ask: Ask) -> Model:
    from padcheck.backends.keras.model.live import live_model

    return live_model(ask)


def _read(path: Path) -> Model:
    """By its first bytes, since TensorFlow 2.11 and earlier wrote HDF5 under either suffix."""
    from padcheck.backends.keras.model.model import model_from

    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    text, release = _from_zip(path) if is_zip else _from_hdf5(path)
    if len(text) > CONFIG_BYTES:
        raise Malformed(f"its config is past the limit of {CONFIG_BYTES >> 20} MiB")
    try:
        config = json.loads(text)
    except (ValueError, RecursionError):
        raise Malformed("it is damaged: its config isn't JSON that can be read") from None
    return model_from(config, release)


def _from_zip(path: Path) -> tuple[bytes, str]:
    """The release doesn't matter here: those that write this format all mean the same."""
    try:
        with zipfile.ZipFile(path) as archive:
            if "config.json" not in archive.namelist():
                raise Malformed(f"it is a zip file with no config.json; {_WHOLE_MODEL}")
            with archive.open("config.json") as config:
                return config.read(CONFIG_BYTES + 1), ""
    except (*_ZIP_FAILURES, *_OTHER_FAILURES):
        raise Malformed("it is a zip file that is damaged or cut short") from None


def _from_hdf5(path: Path) -> tuple[str, str]:
    """Only the root's attributes are read, so no link or external storage is followed."""
    try:
        import h5py
    except ImportError:
        raise Malformed("reading HDF5 needs h5py; pip install h5py") from None
    if not h5py.is_hdf5(path):
        raise Malformed("it is neither a zip file nor HDF5, so it isn't a Keras model")
    try:
        with h5py.File(path, "r", locking=False) as file:
            config, release = (file.attrs.get(key) for key in ("model_config", "keras_version"))
            if config is None:
                raise Malformed(f"it has no model in it, and may hold only weights; {_WHOLE_MODEL}")
            return _text(config), _text(release or "")
    except _OTHER_FAILURES:
        raise Malformed("it is an HDF5 file that is damaged or cut short") from None


def _text(attribute: Any) -> str:
    return attribute.decode() if isinstance(attribute, bytes) else str(attribute)


KERAS_FORMATS = dict.fromkeys([".keras", ".h5", ".hdf5"], ModelFormat(_read, FILE_BYTES))
