"""Numbers and sizes, as reports word them."""

from math import inf, nan

import pytest
from helpers import case, write

from padcheck.backends.registry import select
from padcheck.core.results import Sizes
from padcheck.drivers.run import run_cases
from padcheck.present.summary import particulars
from padcheck.present.text import digits_to_tell_apart, number, sizes_text


@pytest.mark.parametrize(
    ("pair", "shown"),
    [
        ((2000.25, 2000.2501221), ["2000.25", "2000.2501"]),
        ((0.99994, 0.99996), ["0.99994", "0.99996"]),
        ((-42.4412, -42.4934), ["-42.44", "-42.49"]),
        ((0.0, 3.57213e-41), ["0", "3.572e-41"]),
        ((1.23456, nan), ["1.235", "nan"]),
        ((-inf, -3.40282e38), ["-inf", "-3.403e38"]),
        ((None, 1.23456), ["any", "1.235"]),
    ],
)
def test_rounding_neither_hides_a_gap_nor_magnifies_it(pair, shown):
    assert [number(value, digits_to_tell_apart(*pair)) for value in pair] == shown


def test_a_first_difference_of_one_bit_shows_two_numbers(tmp_path):
    code = "import numpy as np\ndef f(case, x, w): return np.nextafter(x, np.float32(9e9))"
    selection = select([f"mine={write(tmp_path / 'k.py', code)}:f"])
    (each,) = run_cases([case("max_pool", [1], input=[2000.25], filter=1, stride=1)], selection).cases  # fmt: skip
    facts = dict(particulars(each, each.results[0]))
    assert facts["first difference"].startswith("2000.2501 for 2000.25 at W=0")
    assert (facts["expected"], facts["got"]) == ("shape 1 [2000.25]", "shape 1 [2000.2501]")


def test_nothing_is_claimed_of_sizes_that_were_not_compared():
    said = sizes_text(Sizes([30, 31], []))
    assert said == "set off at 30..31; safe at none of the sizes compared"
