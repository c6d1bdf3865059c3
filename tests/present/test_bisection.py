import io

from pasting import pasted
from rich.console import Console

from padcheck.core.results import Comparison, Result
from padcheck.drivers.bisect import Bisection, Tried
from padcheck.drivers.run import with_stated
from padcheck.present.terminal.bisect import print_bisection, print_case_remarks, tried_text
from padcheck.present.terminal.writer import Writer

SHAPE_ONLY = Result("b", Comparison("ok", valueless="shape-only", remarks=("It ran at opset 14.",)))
THOUGH = "ok, though only the shape was compared"


def printed(show, *arguments):
    show(*arguments, Writer(Console(file=(text := io.StringIO()))))
    return " ".join(text.getvalue().split())


def test_a_release_that_compared_no_values_is_no_plain_ok():
    old, new = Tried("1", SHAPE_ONLY), Tried("2", SHAPE_ONLY)
    assert tried_text(old).startswith(f"1: {THOUGH}")
    text = printed(print_bisection, Bisection(old, new, []), SHAPE_ONLY)
    assert text.startswith(f"Remark on b: It ran at opset 14. Both ends agree: 1 and 2 both give {THOUGH}")  # fmt: skip
    wrong = Tried("1", Result("b", Comparison("shape")))
    text = printed(print_bisection, Bisection(wrong, new, []), SHAPE_ONLY)
    assert f"First release that gives ok: 2 {THOUGH}" in text


def test_a_bisection_says_how_its_case_was_read_and_what_it_is_held_against():
    made = pasted("nn.MaxUnpool1d(2)", [1, 1, 4], input="ramp", observed={"report": {"values": [1, 0, 3, 0]}})  # fmt: skip
    text = printed(print_case_remarks, with_stated(made))
    assert text.startswith("Read as PyTorch's nn.MaxUnpool1d(2) Warning: An unpool needs indices")
    assert text.endswith("report (recorded) differs from the reference.")
