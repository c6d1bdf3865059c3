"""Writes cases as files, and copies the shipped ones."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from padcheck.core.case import Case
from padcheck.core.errors import BadInput
from padcheck.formats.files import write_file

_PACKAGE = Path(__file__).parents[2]


def case_keys(case: Case) -> dict[str, Any]:
    """The keys of a file that loads as this case."""
    return case.file_keys() | ({} if case.has_output else {"expect": "error"})


def case_yaml(case: Case) -> str:
    keys = case_keys(case)
    # A top level without a list would otherwise go on one line.
    flow = None if any(isinstance(value, list) for value in keys.values()) else False
    return yaml.safe_dump(keys, sort_keys=False, default_flow_style=flow, allow_unicode=True)


def shipped_cases_folder() -> Path:
    """Inside the package once it is built into a wheel, and beside it in a checkout."""
    built = _PACKAGE / "shipped_cases"
    return built if built.is_dir() else _PACKAGE.parent / "cases"


def copy_shipped_cases(target: Path) -> list[Path]:
    """Copies nothing if that would overwrite a file that differs."""
    source = shipped_cases_folder()
    copies = {
        target / path.relative_to(source): path.read_bytes()
        for path in sorted(source.rglob("*.yaml"))
    }
    changed = [path for path, new in copies.items() if path.exists() and path.read_bytes() != new]
    if changed:
        remedy = "differs from the shipped file; move it away, or choose another folder"
        raise BadInput(*[f"{path}: {remedy}" for path in changed])
    for path, content in copies.items():
        write_file(path, content)
    return list(copies)
