"""The public Python API. With padcheck.testing, it is all that stays stable between releases.

docs/python.md lists the attributes of the results that are part of it.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from padcheck.backends.registry import Selection, select_with_functions
from padcheck.core.case import Case
from padcheck.core.dtypes import read_dtypes, rounded_to
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array
from padcheck.core.run import NOTHING_COMPARED, Run
from padcheck.core.typed_cases import in_each_type
from padcheck.drivers.audit.audit import read_audit, run_audit
from padcheck.drivers.audit.inputs import parse_sizes
from padcheck.drivers.diff.diff import run_diff
from padcheck.drivers.diff.result import Diff
from padcheck.drivers.run import run_cases
from padcheck.drivers.sweep.result import Sweep
from padcheck.drivers.sweep.sweep import run_sweep
from padcheck.engine.workers.session import DEFAULT_TIMEOUT
from padcheck.formats.cases.load import case_from_keys, load_cases
from padcheck.formats.cases.write import shipped_cases_folder
from padcheck.formats.ranges import read_ranges
from padcheck.present.notes import indented, unsupported_notes
from padcheck.present.summary import backend_notes

__all__ = ["BadInput", "Case", "audit", "case", "diff", "load", "reference", "run", "sweep"]

BackendSpec = str | Callable[..., Any]
PathLike = str | os.PathLike[str]
ShapeSpec = Sequence[int] | Mapping[str, Sequence[int]]


def load(*paths: PathLike) -> list[Case]:
    """The cases in files and folders, or with no path, the shipped cases. Raises BadInput."""
    return load_cases(paths or [shipped_cases_folder()])


def case(**keys: Any) -> Case:
    """One case, from the keys of a case file. Raises BadInput."""
    return case_from_keys(keys)


def reference(
    case: Case, input: ArrayLike | None = None, weights: ArrayLike | None = None
) -> np.ma.MaskedArray[Any, Any] | None:
    """The right output in the case's layout, with undefined cells masked. None if it has none.

    `input` and `weights` replace the case's own, and have the same shapes. They are rounded to the
    case's type, and the output isn't.
    """
    data = case.tensors()
    if input is not None:
        data = data._replace(x=case.input_channels_first(_shaped(input, case.shape, "input")))
    if weights is not None:
        data = data._replace(w=_shaped(weights, case.w_shape, "weights"))
    if kind := case.number_type:
        data = rounded_to(kind, data)
    if (answer := case.answer(data)) is None:
        return None
    return np.ma.MaskedArray(case.in_layout(answer.values), case.in_layout(answer.undefined))


def run(
    cases: Case | Iterable[Case],
    backends: BackendSpec | Sequence[BackendSpec] = (),
    *,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    opset: int | None = None,
    precision: str = "float32",
    dtypes: str | Sequence[str] = (),
) -> Run:
    """Runs cases, as `padcheck run` does. A backend is what -b takes, or a kernel function.

    Raises BadInput if a named backend can't start, or if nothing was compared.
    """
    listed = [cases] if isinstance(cases, Case) else list(cases)
    if not all(isinstance(each, Case) for each in listed):
        raise TypeError("run takes cases; read files with load() first")
    listed = in_each_type(listed, read_dtypes(dtypes))
    selection = _selection(backends, opset).with_frameworks_of(listed, opset)
    results = run_cases(listed, selection.judged_in(precision), jobs, timeout)
    _raise_problems(results)
    return results


def sweep(
    backends: BackendSpec | Sequence[BackendSpec] = (),
    *,
    ops: str | Sequence[str] = (),
    ranks: int | Sequence[int] = (),
    space: PathLike | None = None,
    budget: float | None = None,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    opset: int | None = None,
    precision: str = "float32",
    dynamic: bool = False,
    dtypes: str | Sequence[str] = (),
) -> Sweep:
    """Sweeps, as `padcheck sweep` does. Raises BadInput as `run` does."""
    ops, ranks = (
        [ops] if isinstance(ops, str) else ops,
        [ranks] if isinstance(ranks, int) else ranks,
    )
    ranges = read_ranges(None if space is None else Path(space), ops, ranks, dynamic, dtypes)
    selection = _selection(backends, opset).for_dtypes(ranges.dtype).judged_in(precision)
    result = run_sweep(ranges, selection, jobs=jobs, timeout=timeout, budget=budget)
    if result.interrupted:
        raise KeyboardInterrupt
    _raise_problems(result.as_run())
    return result


def audit(
    model: object,
    backends: BackendSpec | Sequence[BackendSpec] = (),
    *,
    shape: ShapeSpec | None = None,
    sizes: range | None = None,
    keep_channels: bool = False,
    require_all: bool = False,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    opset: int | None = None,
) -> Run:
    """Audits a model, as `padcheck audit` does. Raises BadInput where that would exit 2.

    `model` is a path, FILE.py:NAME, or a torch or Keras model, of which a worker gets a copy.
    `shape` is the only input's, or a mapping from inputs' names to their shapes.
    """
    selection, respelled = _selection(backends, opset), opset is not None
    read = read_audit(
        model, _shape_texts(shape), _checked_sizes(sizes), keep_channels, timeout, respelled
    )
    results = run_audit(read, selection, jobs, timeout, require_all=require_all)
    _raise_problems(results)
    return results


def diff(
    a: object,
    b: object,
    *,
    shape: ShapeSpec | None = None,
    sizes: range | None = None,
    dtype: str | None = None,
    require_all: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
) -> Diff:
    """Compares two models or calls, as `padcheck diff` does. Raises BadInput where that exits 2.

    Each side is what the command takes, or a torch or Keras model, of which a worker gets a copy.
    """
    shapes, asked = _shape_texts(shape), _checked_sizes(sizes)
    found = run_diff(a, b, shapes, asked, dtype, None, timeout, require_all)
    if found.problems:
        raise BadInput(*found.problems)
    return found


def _shape_texts(shape: ShapeSpec | None) -> list[str]:
    """As --shape takes them."""
    if shape is None:
        return []
    by_name = shape if isinstance(shape, Mapping) else {"": shape}
    if not all(np.ndim(lengths) == 1 for lengths in by_name.values()):
        raise TypeError("shape takes lengths, as in (1, 3, 224, 224), or a dict of them by input")
    texts = {name: "x".join(map(str, lengths)) for name, lengths in by_name.items()}
    return [f"{name}={text}" if name else text for name, text in texts.items()]


def _checked_sizes(sizes: range | None) -> range | None:
    if sizes is None:
        return None
    if not isinstance(sizes, range) or sizes.step != 1:
        raise TypeError("sizes takes a range with a step of 1, as in range(200, 261)")
    return parse_sizes(f"{sizes.start}..{sizes.stop - 1}")


def _raise_problems(run: Run) -> None:
    """The caller gets no results to look in, so the error says why nothing was compared."""
    problems = run.problems
    if NOTHING_COMPARED in problems:
        problems += indented(unsupported_notes(run.accounts()))
        problems += backend_notes(run.backends, run.left_out)
        problems += [] if run.cases or run.swept else ["no case was given"]
    if problems:
        raise BadInput(*problems)


def _shaped(values: ArrayLike, shape: tuple[int, ...] | None, key: str) -> Array:
    array = np.asarray(values, np.float32)
    if array.shape != shape:
        raise BadInput(f"{key}: has shape {array.shape}, but the case takes {shape or 'none'}")
    return array


def _selection(backends: BackendSpec | Sequence[BackendSpec], opset: int | None) -> Selection:
    listed = [backends] if isinstance(backends, str) or callable(backends) else list(backends)
    return select_with_functions(listed, opset)
