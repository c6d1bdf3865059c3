"""What to tell someone who gave one kind of input where another belongs."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

CASE_SUFFIXES = (".yaml", ".yml")
_UNREAD_MODEL_SUFFIXES = (".pt", ".pth", ".ckpt", ".safetensors", ".caffemodel", ".pb", ".gguf")
_CALL = re.compile(r"[\w.]+\(.*\)", re.DOTALL)
_PYTHON = re.compile(r".*\.py(:\w+)?", re.DOTALL)


def is_a_model(written: str) -> bool:
    from padcheck.backends.model_files import FORMATS  # Slow to import, and seldom needed.

    return Path(written).suffix.lower() in FORMATS


def if_a_model(written: str, wanted: str) -> list[str]:
    """`wanted` is what the command takes, as in "a case file"."""
    if is_a_model(written) and not os.path.lexists(written):
        return [f"{written}: no such file; and a model goes to padcheck audit, not to this command"]
    if is_a_model(written):
        return [f"{written}: is a model, not {wanted}; use: padcheck audit {shlex.quote(written)}"]
    if os.path.isfile(written) and written.lower().endswith(_UNREAD_MODEL_SUFFIXES):
        remedy = "padcheck audit --help says which kinds of model it checks"
        return [f"{written}: looks like a model or its weights, not {wanted}; {remedy}"]
    return []


def if_cases(written: str, wanted: str) -> list[str]:
    remedy = f"use: padcheck run {shlex.quote(written)}"
    if os.path.isfile(written) and written.lower().endswith(CASE_SUFFIXES):
        return [f"{written}: is a case file, not {wanted}; {remedy}"]
    if os.path.isdir(written) and any(Path(written).glob("*.yaml")):
        return [f"{written}: is a folder of cases, not {wanted}; {remedy}"]
    return []


def if_a_backend(written: str) -> list[str]:
    """For one that was typed without its -b."""
    from padcheck.backends.registry import backend_names, route_names

    if written.lower().partition("+")[0] in (*backend_names(), *route_names()):
        return [f"{written}: is a backend; write -b {shlex.quote(written)}"]
    if _PYTHON.fullmatch(written) and ":" in written:
        labelled = written if "=" in written else f"mine={written}"
        return [f"{written}: to check it as a kernel, write -b {shlex.quote(labelled)}"]
    return []


def if_no_case_file(written: str) -> list[str]:
    """For a path that couldn't be read as cases. Empty unless it is plainly something else."""
    is_absent = not os.path.lexists(written)
    if is_absent and _CALL.fullmatch(written):
        remedy = f"write --call {shlex.quote(written)}, with the input's --shape"
        return [f"{written}: is a call, not a case file; {remedy}"]
    if _PYTHON.fullmatch(written):
        return [
            f"{written}: is Python, not a case file; check a kernel with "
            "-b LABEL=FILE.py:FUNCTION, or a model with: padcheck audit FILE.py:NAME"
        ]
    return (if_a_backend(written) if is_absent else []) or if_a_model(written, "a case file")
