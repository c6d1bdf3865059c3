import pytest
from helpers import case

from padcheck.core.probing import sibling
from padcheck.drivers.sweep.order import smaller_cases

POOL = case("max_pool", [1, 5, 7, 2], layout="NHWC", filter=2, stride=2, export_shape=[1, 5, 12, 2])


@pytest.mark.parametrize(
    ("changes", "exported"),
    [
        ({"size_in": [9, 9]}, (1, 9, 12, 2)),
        ({"size_in": [5, 12]}, (1, 5, 24, 2)),
        ({"batch": 3, "channels": 4}, (3, 5, 12, 4)),
        ({"size_in": [5, 1], "filter": 1}, None),
    ],
)
def test_the_same_axes_stay_dynamic_in_a_sibling(changes, exported):
    assert sibling(POOL, **changes).export_shape == exported


def test_the_export_follows_a_change_of_layout_or_rank():
    assert POOL.rearranged("NCHW").export_shape == (1, 2, 5, 12)
    assert {each.export_shape for each in smaller_cases(POOL) if each.rank == 1} == {(1, 12, 2)}


def test_the_exported_case_has_the_same_settings():
    exported = POOL.as_exported()
    assert (exported.shape, exported.settings()) == ((1, 5, 12, 2), POOL.settings())
    assert POOL.changed(export_shape=POOL.shape).as_exported() is None


@pytest.mark.parametrize(
    ("export", "said"), [([5, 12], "one length for each axis"), ([1, 5, 7, 3], "channels can't be dynamic")]
)  # fmt: skip
def test_an_export_that_does_not_fit_is_refused(export, said):
    with pytest.raises(ValueError, match=said):
        POOL.changed(export_shape=export)
