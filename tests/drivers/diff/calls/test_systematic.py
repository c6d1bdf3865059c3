"""What diff calls rounding, and what it mustn't, in functions that need only NumPy."""

import pytest
from helpers import write

from padcheck.drivers.diff.diff import run_diff
from padcheck.present.distance_text import distance_text

FUNCTIONS = """
    import numpy as np

    def exact(x):
        h, w = x.shape[0] // 2, x.shape[1] // 2
        return np.float32(x[: 2 * h, : 2 * w]).reshape(h, 2, w, 2, 3).mean((1, 3))

    def halved(x): return np.round(exact(x))
    def by_255(x): return halved(x) / 255
    def by_256(x): return halved(x) / 256
    def by_255_in_float16(x): return np.float16(by_255(x))
    def truncated_by_255(x): return np.floor(exact(x)) / 255
    def centred(x): return halved(x) / np.float32(127.5) - 1
    def centred_by_128(x): return (halved(x) - 128) / 128
    def plus_one(x): return halved(x) + 1
    def less_one(x): return np.maximum(halved(x) - 1, 0)
    def curved(x): return np.round(255 * (exact(x) / 255) ** 0.7)
    def curved_truncated(x): return np.floor(255 * (exact(x) / 255) ** 0.7)
    def curved_plus_one(x): return curved(x) + 1
    def not_a_number(x): return by_255(x) * np.nan

    def framed(x, colour):
        y = halved(x)
        bar = np.broadcast_to(np.float32(colour), (3, *y.shape[1:]))
        return np.concatenate([bar, y, bar])

    def grey_bars(x): return framed(x, 114) / 255
    def black_bars(x): return framed(x, 0) / 255
    def blue_bars(x): return framed(x, (114, 0, 0)) / 255

    def middle(x, top): return x[top : top + 8]
    def rounds_its_start(x): return middle(x, round((len(x) - 8) / 2))
    def floors_its_start(x): return middle(x, (len(x) - 8) // 2)
"""  # fmt: skip


@pytest.fixture(scope="module")
def diff(tmp_path_factory):
    file = write(tmp_path_factory.mktemp("functions") / "pre.py", FUNCTIONS)
    return lambda a, b, sizes=None: run_diff(f"{file}:{a}", f"{file}:{b}", ["24x28x3"], sizes, dtype="uint8")  # fmt: skip


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("by_255", "by_256", "A multiplies by 0.003922, and B multiplies by 0.003906"),
        ("centred", "centred_by_128", "A multiplies by 0.007843 and adds -1, and B multiplies by 0.007812 and adds -1"),
        ("halved", "plus_one", "A neither scales nor shifts, and B adds 1"),
        ("halved", "less_one", "B's result is A's minus 1"),
        ("curved", "curved_plus_one", "B's result is A's plus 1"),
    ],
)  # fmt: skip
def test_a_systematic_difference_is_no_rounding(diff, a, b, message):
    (each,) = diff(a, b).differences
    assert (each.causes, each.message) == (("normalisation-differs",), message)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("by_255", "truncated_by_255"),
        ("by_255", "by_255_in_float16"),
        ("curved", "curved_truncated"),
    ],
)
def test_rounding_is_still_rounding(diff, a, b):
    found = diff(a, b)
    assert (found.exit_status, found.distance.gap.unequal > 0) == (0, True)


def test_another_normalisation_parts_them_at_every_size(diff):
    assert diff("by_255", "by_256", range(20, 23)).sizes == ((20, 21, 22), ())


def test_nan_is_named_and_has_no_distance(diff):
    found = diff("by_255", "not_a_number")
    assert found.differences[0].message == "B gives NaN in 504 cells where A has a number"
    assert "apart" not in distance_text(found.distance)


@pytest.mark.parametrize(
    ("b", "words"),
    [
        ("black_bars", "A fills with 0.4471 and B with 0"),
        ("blue_bars", "A fills with 0.4471 and B with [0.4471, 0, 0]"),
    ],
)
def test_a_letterbox_has_its_colour_named(diff, b, words):
    (each,) = diff("grey_bars", b).differences
    assert each.causes == ("padding-value-differs",)
    assert words in each.message


def test_a_crop_at_another_size_is_allowed_no_rounding(diff):
    (each,) = diff("rounds_its_start", "floors_its_start", range(10, 12)).differences
    assert (each.input_size, each.cause) == (11, "crop-differs")
    assert each.distance.gap.tolerance == pytest.approx(0)
