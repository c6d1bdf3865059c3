"""Makes pytest tests that check a kernel, or any backend, against cases or a sweep."""

from __future__ import annotations

import atexit
import inspect
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import cloudpickle
import pytest

from padcheck import api
from padcheck.backends.registry import select_with_functions
from padcheck.core.case import Case
from padcheck.core.results import CaseResult
from padcheck.core.run import NOTHING_COMPARED
from padcheck.drivers.sweep.space import NO_CASE
from padcheck.engine.judge import live_result, reference_of
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, CannotStart, Session
from padcheck.formats.cases.write import case_yaml
from padcheck.formats.ranges import read_ranges
from padcheck.present.summary import particulars

__all__ = ["check_cases", "check_sweep"]


def check_cases(
    backend: api.BackendSpec,
    cases: Iterable[Case] | None = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
) -> Callable[..., None]:
    """One test for each case, by default the shipped ones. An unsupported case is skipped."""
    _send_test_module_along(backend)
    sessions: list[Session] = []

    @pytest.mark.parametrize(
        "case", api.load() if cases is None else list(cases), ids=lambda c: c.name
    )
    def test(case: Case) -> None:
        # Not before a test runs: the kernel may use what its module defines further down.
        if not sessions:
            adapter = select_with_functions([backend]).backends[0]
            sessions.append(Session(adapter, timeout))
            atexit.register(sessions[0].close)
        try:
            result = live_result(case, sessions[0])
        except CannotStart as failure:
            raise pytest.fail.Exception(f"can't start: {failure}", pytrace=False) from None
        if result.verdict == "unsupported":
            pytest.skip(result.message)
        if result.is_mismatch:
            pytest.fail(_message(CaseResult(case, reference_of(case), [result])), pytrace=False)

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
            found = api.sweep(backend, ops=op, **options).as_run().cases
        except api.BadInput as error:
            if str(error).startswith((NOTHING_COMPARED, NO_CASE)):
                raise pytest.skip.Exception(f"no {op} case is supported") from None
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if found:
            messages = (f"{_message(each)}\n\n{case_yaml(each.case)}" for each in found)
            pytest.fail("\n".join(messages), pytrace=False)

    return test


def _message(each: CaseResult) -> str:
    cause, *facts = particulars(each, each.results[0])
    return "\n".join([cause[1], each.case.describe(), *[f"{a}: {b}" for a, b in facts]])


def _send_test_module_along(backend: api.BackendSpec) -> None:
    """A worker can't always import a test module by name, so a kernel from one goes by value."""
    module = inspect.getmodule(backend) if callable(backend) else None
    if module and type(module.__loader__).__name__ == "AssertionRewritingHook":
        cloudpickle.register_pickle_by_value(module)
