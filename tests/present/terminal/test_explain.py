import io

import pytest
from helpers import SHIPPED, case, kernel
from rich.console import Console

from padcheck.backends.registry import select
from padcheck.drivers.explain import explained
from padcheck.drivers.run import run_cases
from padcheck.present.terminal.explain import print_explanation

pytestmark = pytest.mark.usefixtures("kept_workers")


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


def test_a_long_axis_is_cut_down_around_the_first_difference():
    made = case("max_pool", [5000], filter=3, stride=2, ceil=True)
    (text,) = texts_of([made], "ceil_ignored")
    assert "window 2499" in text
    assert "window 0 " not in text
    assert len(text.splitlines()) < 60


def test_every_shipped_case_is_explained_within_80_columns():
    for text in texts_of(list(SHIPPED.values()), "same_wrong_side"):
        assert "1. reference" in text
        assert max(map(len, text.splitlines())) <= 80
