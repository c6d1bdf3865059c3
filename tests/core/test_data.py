import pytest

from padcheck.core.data import fill


def test_default_data_never_changes():
    assert fill(None, (6,)).tolist() == [48, -84, -52, 91, -10, -82]
    assert fill(None, (4,), weights=True).tolist() == [10, -22, 24, -4]
    large = fill(None, (3000,))
    assert large[[0, 1, 1020, 2040]].tolist() == [134, -422, -422, 444]


@pytest.mark.parametrize("count", [1, 198, 199, 1020])
def test_default_data_is_distinct(count):
    assert len(set(fill(None, (count,)).tolist())) == count
