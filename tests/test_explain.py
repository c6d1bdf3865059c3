import io

import pytest
from helpers import CASES, case, kernel, padcheck
from rich.console import Console

from padcheck.backends.registry import select
from padcheck.drivers.explain import explained
from padcheck.drivers.run import run_cases
from padcheck.formats.cases.load import load_cases
from padcheck.present.terminal.explain import print_explanation


def texts_of(cases, function="right"):
    texts = []
    for each in run_cases(cases, select([kernel(function)])).cases:
        console = Console(file=io.StringIO(), width=80)
        print_explanation(explained(each), console)
        texts.append(console.file.getvalue())
    return texts


def test_the_picture_has_the_reference_above_the_backend():
    (text,) = texts_of([case("max_pool", [4], filter=1, stride=2, pad="same")], "same_unclamped")
    assert "padding   (2 - 1) × 2 + 1 - 4 = -1, clamped to 0: 0 before, 0 after" in text
    picture = """
  input cell    0 1 2 3
  reference
    window 0    # . . .
    window 1    . . # .
  mine
    window 0    . # . .
    window 1    . . . #
"""
    assert picture in text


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


def test_a_long_axis_is_cut_down_around_the_first_difference():
    made = case("max_pool", [5000], filter=3, stride=2, ceil=True)
    (text,) = texts_of([made], "ceil_ignored")
    assert "window 2499" in text
    assert "window 0 " not in text
    assert len(text.splitlines()) < 60


def test_every_shipped_case_is_explained_within_80_columns():
    for text in texts_of(load_cases([CASES]), "same_wrong_side"):
        assert "1. reference" in text
        assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("flags", [[], ["-k", "no-such-case"]])
def test_explain_asks_for_a_case(flags):
    done = padcheck("explain", CASES, *flags)
    assert done.returncode == 2
    assert "-k" in done.stderr
