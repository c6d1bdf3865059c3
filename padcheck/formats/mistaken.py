"""What to tell someone who gave one kind of input where another belongs."""

from __future__ import annotations

import os
import re
import shlex

CASE_SUFFIXES = (".yaml", ".yml")
_UNREAD_MODEL_SUFFIXES = (".pt", ".pth", ".ckpt", ".safetensors", ".caffemodel", ".pb", ".gguf")
_CALL = re.compile(r"\w+\.[\w.]+\(.*\)", re.DOTALL)
_PYTHON = re.compile(r".*\.py(:\w+)?", re.DOTALL)


def if_a_model(written: str, wanted: str) -> list[str]:
    """`wanted` is what the command takes, as in "a case file"."""
    from padcheck.backends.model_files import FORMATS  # Slow to import, and seldom needed.

    suffix = os.path.splitext(written)[1].lower() if os.path.isfile(written) else ""
    if suffix in FORMATS:
        return [f"{written}: is a model, not {wanted}; use: padcheck audit {shlex.quote(written)}"]
    if suffix in _UNREAD_MODEL_SUFFIXES:
        remedy = "padcheck audit --help says which kinds of model it checks"
        return [f"{written}: looks like a model or its weights, not {wanted}; {remedy}"]
    return []


def if_no_case_file(written: str) -> list[str]:
    """For a path that couldn't be read as cases. Empty unless it is plainly something else."""
    if _CALL.fullmatch(written):
        remedy = f"write --call {shlex.quote(written)}, with the input's --shape"
        return [f"{written}: is a call, not a case file; {remedy}"]
    if _PYTHON.fullmatch(written):
        return [
            f"{written}: is Python, not a case file; check a kernel with "
            "-b LABEL=FILE.py:FUNCTION, or a model with: padcheck audit FILE.py:NAME"
        ]
    return if_a_model(written, "a case file")
