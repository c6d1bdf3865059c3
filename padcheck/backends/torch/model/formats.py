"""The ways in which a torch model may come."""

from __future__ import annotations

from pathlib import Path

from padcheck.backends.live.framework import Ask
from padcheck.backends.model import Model, ModelFormat

ARCHIVE_BYTES = 2**40
"""Only the graph is read, and that has a limit of its own."""


# The readers are imported on use, so that other formats don't wait for them.
def _read(path: Path) -> Model:
    from padcheck.backends.torch.model.exported import read_exported

    return read_exported(path)


def read_torch(ask: Ask) -> Model:
    from padcheck.backends.torch.model.live import LiveModel

    return LiveModel(ask)


TORCH_FORMATS = {".pt2": ModelFormat(_read, ARCHIVE_BYTES)}
PICKLES = dict.fromkeys(
    [".pt", ".pth", ".ckpt", ".pkl"],
    "such a file is usually a pickle, which can run any code, so padcheck never opens one; build "
    "the model in a Python file and give FILE.py:NAME, or save it as .pt2 with torch.export.save",
)
