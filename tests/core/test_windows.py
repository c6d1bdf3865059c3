import pytest

from padcheck.core.windows import window_axis


@pytest.mark.parametrize(
    ("given", "before", "after", "windows"),
    [
        ((4, 1, 2, 1, "same"), 0, 0, 2),
        ((5, 2, 1, 1, "same"), 0, 1, 5),
        ((5, 2, 1, 1, "same_lower"), 1, 0, 5),
        ((5, 2, 1, 2, "same"), 1, 1, 5),
        ((4, 3, 2, 1, "valid"), 0, 0, 1),
        ((4, 3, 2, 1, "valid", True), 0, 0, 2),
        ((3, 2, 2, 1, (1, 1), True), 1, 1, 2),
        ((2, 3, 2, 1, "valid"), 0, 0, 0),
        ((2, 3, 2, 1, "valid", True), 0, 0, 1),
        ((4, 1, 2, 1, "same", True), 0, 0, 2),
    ],
)
def test_words_become_these_numbers(given, before, after, windows):
    assert window_axis(*given)[-3:] == (before, after, windows)
