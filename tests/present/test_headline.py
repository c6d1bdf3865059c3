"""A run's last word calls nothing clear that wasn't compared."""

from collections import Counter
from dataclasses import replace

import pytest
from helpers import case

from padcheck.core.account import Account, Reason
from padcheck.core.results import CaseResult, Comparison, Result
from padcheck.core.run import BackendInfo, Run, Swept
from padcheck.present.headline import caveats, headline

CASE = case("max_pool", [4], filter=2, stride=2)
OK = Comparison("ok")
SHAPE_ONLY = Comparison("ok", valueless="shape-only")
UNSUPPORTED = Comparison("unsupported", "no", obstacle="forbidden")
WRONG = Comparison("value")
RECORDED = Result("old", WRONG, recorded=True)


def run_of(*rows):
    """A row has a comparison for each of the backends a, b and so on, then any recorded results."""
    cases = []
    for number, row in enumerate(rows, 1):
        results = [
            each if isinstance(each, Result) else Result(name, each)
            for name, each in zip("abcde", row, strict=False)
        ]
        cases.append(CaseResult(CASE.changed(name=f"c{number}"), None, results))
    return Run(cases, [BackendInfo(r.backend) for r in cases[0].results if r.is_live])


def last_word(run):
    return " ".join([headline(run), *caveats(run)])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([[OK, OK]], "1 case, no mismatch."),
        ([[OK, UNSUPPORTED]], "1 case: no mismatch in what was compared. b wasn't compared."),
        ([[OK], [UNSUPPORTED]], "2 cases: no mismatch in what was compared. a left 1 case unsupported."),
        ([[UNSUPPORTED, UNSUPPORTED]], "1 case: nothing was compared. a and b weren't compared."),
        ([[OK, UNSUPPORTED], [UNSUPPORTED, UNSUPPORTED]], "2 cases: no mismatch in what was compared. b wasn't compared. a left 1 case unsupported. 1 case was compared on no backend: c2."),
        ([[SHAPE_ONLY]], "1 case: no mismatch in what was compared. 1 ok result compared no values."),
        ([[OK, RECORDED]], "1 case: the recorded output differs from the reference, and the live ones don't."),
        ([[UNSUPPORTED, RECORDED]], "1 case: the recorded output differs from the reference, and no live one was compared. a wasn't compared."),
        ([[OK], [UNSUPPORTED, RECORDED]], "2 cases: the recorded output of 1 case differs from the reference, and live output was compared only on the others, where it doesn't. a left 1 case unsupported."),
        ([[WRONG, RECORDED]], "1 case, 1 mismatch. Recorded output differs in 1 case."),
    ],
)  # fmt: skip
def test_a_run(rows, expected):
    assert last_word(run_of(*rows)) == expected


def test_a_backend_that_didnt_start_and_an_unread_layer():
    run = run_of([OK])
    run = replace(run, backends=[*run.backends, BackendInfo("b", failure="no")], unread=[("n", "why")])  # fmt: skip
    assert last_word(run) == (
        "1 case: no mismatch in what was compared. b couldn't start. 1 layer couldn't be read."
    )


@pytest.mark.parametrize(
    ("account", "failed", "unreached", "expected"),
    [
        (Account(9), 0, 0, "Covered: no findings."),
        (Account(9), 0, 5, "Covered: no findings. The sweep didn't reach 5 cases."),
        (Account(9), 2, 0, "Covered: 2 failures, of which none was confirmed."),
        (Account(), 0, 5, "Covered: nothing was compared. The sweep didn't reach 5 cases."),
        (Account(9, Counter({Reason("declined", "no"): 3})), 0, 0, "Covered: no findings in what was compared. a left 3 cases unsupported."),
    ],
)  # fmt: skip
def test_a_sweep(account, failed, unreached, expected):
    swept = Swept({}, "Covered", [], (), "", True, False, {"a": account}, {"a": failed}, unreached)
    assert last_word(Run([], [BackendInfo("a")], swept=swept)) == expected
