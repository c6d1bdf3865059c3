"""Writes cases as files, and copies the shipped ones."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from padcheck.core.case import WHOLE_CASE_KEYS, Case
from padcheck.core.errors import BadInput
from padcheck.formats.cases.load import case_from_keys
from padcheck.formats.files import write_file
from padcheck.ops.chain.case import own_keys

_PACKAGE = Path(__file__).parents[2]


def case_keys(case: Case) -> dict[str, Any]:
    """The keys of a file that loads as this case. A pasted call stays one, so it runs as one."""
    no_output = {} if case.has_output else {"expect": "error"}
    own = case.file_keys() | no_output
    if case.call:
        pasted = {key: own[key] for key in own if key in WHOLE_CASE_KEYS}
        pasted = _with_name_first(_call_keys(case) | pasted)
    elif any(step.call for step in case.chain):
        steps = [_call_keys(step) if step.call else own_keys(step) for step in case.chain]
        pasted = own | {"steps": steps}
    else:
        return own
    # A call that has a size in it means something else once the case has another shape.
    with suppress(BadInput):
        if _steps(case_from_keys(pasted)) == _steps(case):
            return pasted
    return own


def _call_keys(case: Case) -> dict[str, Any]:
    assert case.call is not None
    text, beside = case.call.text, case.call.beside
    keys = {"call": text} | {key: beside[key] for key in beside if key != "nesting"}
    for step in case.chain:
        keys |= {key: value for key, value in own_keys(step).items() if key in ("weights", "bias")}
    if isinstance(keys.get("weights"), list) and prod(beside["nesting"]) == len(keys["weights"]):
        keys["weights"] = np.array(keys["weights"], object).reshape(beside["nesting"]).tolist()
    return keys


def _with_name_first(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: keys[key] for key in ("name", "description") if key in keys} | keys


def _steps(case: Case) -> list[str]:
    """As text, since NaN among the weights would never equal itself."""
    return [repr(own_keys(step)) for step in case.chain]


def case_yaml(case: Case) -> str:
    keys = case_keys(case)
    # A top level without a list would otherwise go on one line.
    flow = None if any(isinstance(value, list) for value in keys.values()) else False
    return yaml.safe_dump(keys, sort_keys=False, default_flow_style=flow, allow_unicode=True)


def cases_yaml(cases: Sequence[Case]) -> str:
    listed = {"cases": list(map(case_keys, cases))}
    return yaml.safe_dump(listed, sort_keys=False, default_flow_style=None, allow_unicode=True)


def yaml_after(earlier: Sequence[Case], case: Case) -> str:
    """A run gives its cases to one worker in turn, so the earlier calls go in the same file."""
    if not earlier:
        return case_yaml(case)
    calls = [each.changed(name=f"{case.name}-call-{n}") for n, each in enumerate(earlier, 1)]
    return cases_yaml([*calls, case])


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
