import pytest
from helpers import CASES, kernel, padcheck

pytestmark = pytest.mark.usefixtures("kept_workers")


def test_the_ceil_report_has_its_three_readings():
    done = padcheck("explain", CASES, "-k", "ceil-three-readings", "-b", kernel("ceil_repads"))
    text = " ".join(done.stdout.split())
    assert done.returncode == 0
    assert "3 readings 1. reference: shape 1×1×2×2, values [11, 12, 15, 16]" in text
    assert "2. ceil-ignored: shape 1×1×1×1, values [11]" in text
    assert "3. ceil-repads: shape 1×1×2×2, values [6, 8, 14, 16]" in text
    assert "followed by: mine, padding-raised (recorded)" in text


def test_the_unpool_report_shows_that_no_formula_can_work():
    done = padcheck("explain", CASES, "-k", "unpool-14-size-guessed", "-b", kernel("right"))
    assert "14 and 15 both pool to 8, so no formula can restore the size" in done.stdout


@pytest.mark.parametrize("flags", [[], ["-k", "no-such-case"]])
def test_explain_asks_for_a_case(flags):
    done = padcheck("explain", CASES, *flags)
    assert done.returncode == 2
    assert "-k" in done.stderr
