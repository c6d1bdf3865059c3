"""Makes pytest tests that check a kernel, or any backend, against cases or a sweep."""

from __future__ import annotations

import atexit
import inspect
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import cloudpickle
import pytest

from padcheck import api
from padcheck.backends.registry import select_with_functions
from padcheck.core.case import Case
from padcheck.core.results import CaseResult
from padcheck.core.run import NOTHING_COMPARED, Run
from padcheck.drivers.sweep.space import NO_CASE
from padcheck.drivers.sweep.sweep import run_sweep
from padcheck.engine.judge import live_result, reference_of
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, Session
from padcheck.engine.workers.worker import CannotStart
from padcheck.formats.cases.write import case_yaml
from padcheck.formats.ranges import read_ranges
from padcheck.present.headline import caveats, headline
from padcheck.present.notes import VALUELESS, account_notes, indented, read_as
from padcheck.present.summary import particulars
from padcheck.present.text import cause_text, printable_lines

__all__ = ["check_cases", "check_sweep"]


def check_cases(
    backend: api.BackendSpec,
    cases: Iterable[Case] | None = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    precision: str = "float32",
) -> Callable[..., None]:
    """One test for each case, by default the shipped ones. An unsupported case is skipped."""
    _send_test_module_along(backend)
    sessions: list[Session] = []

    @pytest.mark.parametrize(
        "case", api.load() if cases is None else list(cases), ids=lambda c: c.name
    )
    def test(case: Case) -> None:
        for warning in case.warnings:
            warnings.warn(f"{case.name}: {warning}", stacklevel=1)
        # Not before a test runs: the kernel may use what its module defines further down.
        if not sessions:
            adapter = select_with_functions([backend]).judged_in(precision).backends[0]
            sessions.append(Session(adapter, timeout))
            atexit.register(sessions[0].close)
        try:
            result = live_result(case, sessions[0])
        except CannotStart as failure:
            raise pytest.fail.Exception(f"can't start: {failure}", pytrace=False) from None
        if result.verdict == "unsupported":
            pytest.skip(cause_text(result))
        if result.is_mismatch:
            pytest.fail(_message(CaseResult(case, reference_of(case), [result])), pytrace=False)
        valueless = result.comparison.valueless
        for line in filter(None, [read_as(case), valueless and VALUELESS[valueless]]):
            print(line)
        for remark in result.remarks:
            print(remark)

    return test


def check_sweep(
    backend: api.BackendSpec, ops: str | Sequence[str] = (), **options: Any
) -> Callable[..., None]:
    """One test for each op, skipped if nothing is supported. `options` are api.sweep's."""
    _send_test_module_along(backend)
    space = options.get("space") and Path(options["space"])
    chosen = read_ranges(space, [ops] if isinstance(ops, str) else ops).op

    @pytest.mark.parametrize("op", chosen)
    def test(op: str) -> None:
        try:
            run = _swept(backend, op, **options)
        except api.BadInput as error:
            if str(error).startswith(NO_CASE):
                raise pytest.skip.Exception(f"the space has no {op} case") from None
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        notes = indented(account_notes(run.accounts()))
        if run.problems == [NOTHING_COMPARED]:
            pytest.skip("\n".join([f"no {op} case is supported", *notes]))
        summary = "\n".join([*notes, " ".join([headline(run), *caveats(run)])])
        if run.problems or run.cases:
            messages = (f"{_message(each)}\n\n{case_yaml(each.case)}" for each in run.cases)
            pytest.fail("\n".join([*run.problems, *messages, summary]), pytrace=False)
        print(summary)

    return test


def _swept(
    backend: api.BackendSpec,
    op: str,
    ranks: int | Sequence[int] = (),
    space: api.PathLike | None = None,
    opset: int | None = None,
    precision: str = "float32",
    **options: Any,
) -> Run:
    """Unlike api.sweep, this has a result where nothing was compared, and that says why."""
    ranges = read_ranges(
        None if space is None else Path(space), [op], [ranks] if isinstance(ranks, int) else ranks
    )
    sweep = run_sweep(
        ranges, select_with_functions([backend], opset).judged_in(precision), **options
    )
    if sweep.interrupted:
        raise KeyboardInterrupt
    return sweep.as_run()


def _message(each: CaseResult) -> str:
    (result,) = each.results
    (_, cause), *facts = particulars(each, result)
    lines = [cause, each.case.describe(), read_as(each.case)]
    lines += [f"{label}: {text}" for label, text in facts]
    return "\n".join([*filter(None, lines), *result.remarks, *printable_lines(result.traceback)])


def _send_test_module_along(backend: api.BackendSpec) -> None:
    """A worker can't always import a test module by name, so a kernel from one goes by value."""
    module = inspect.getmodule(backend) if callable(backend) else None
    if module and type(module.__loader__).__name__ == "AssertionRewritingHook":
        cloudpickle.register_pickle_by_value(module)
