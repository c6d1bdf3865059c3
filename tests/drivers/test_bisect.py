import pytest

from padcheck.core.results import Comparison, Result
from padcheck.drivers.bisect import Tried, bisect_releases


@pytest.mark.parametrize(
    ("verdicts", "old", "new", "between"),
    [
        ("vvvvvooo", "4", "5", []),
        ("--vv--o-", "3", "6", ["4", "5"]),
        ("eevvvvoo", "5", "6", []),
        ("ovvvvvvo", "0", "7", []),
    ],
)
def test_the_search_steps_over_releases_that_cannot_run(verdicts, old, new, between):
    names = {"v": "value", "o": "ok", "e": "error"}

    def attempt(version):
        verdict = names.get(verdicts[int(version)])
        return Tried(version, verdict and Result("b", Comparison(verdict)))

    found = bisect_releases([str(number) for number in range(8)], attempt)
    assert (found.old.version, found.new.version, found.between) == (old, new, between)


def test_one_usable_release_is_no_answer():
    assert bisect_releases(["1", "2"], lambda v: Tried(v, Result("b", Comparison("ok")) if v == "1" else None)) is None  # fmt: skip
