import pytest
from helpers import case, needs, results_on

pytestmark = pytest.mark.heavy


def test_pillow_on_the_reports(shipped):
    results = shipped("pillow")
    cubic = results["resize-cubic-kernel"]
    assert cubic.output.values.ravel() == pytest.approx([-1.412, 3.314, 12.686, 17.412], abs=1e-3)
    assert (cubic.cause, cubic.kind) == ("cubic-kernel", "convention")
    assert (
        "it always antialiases when shrinking; add antialias: true"
        in results["resize-to-one-cell"].message
    )


def test_pillow_has_its_own_filters_and_no_others():
    needs("pillow")
    methods = ["lanczos3", "hamming", "box", "lanczos4", "gaussian"]
    keys = {"size": [3, 11], "antialias": True, "exclude_outside": True}
    results = results_on("pillow", [case("resize", [7, 5], method=m, **keys) for m in methods])
    assert [each.verdict for each in results] == ["ok"] * 3 + ["unsupported"] * 2


def test_only_a_tipped_tie_moves_a_box():
    needs("pillow")
    sizes = [(old, new) for old in range(2, 30, 3) for new in range(1, 30)]
    cases = [case("resize", [old], size=new, method="box", antialias=True) for old, new in sizes]
    assert {each.cause for each in results_on("pillow", cases)} == {None, "tie-rounding"}


def test_a_box_past_the_image_crops_and_pads_at_once():
    needs("pillow")
    both = case("pad", [3, 4], pad=[[-1, 2], [1, -2]])
    results = results_on("pillow", [both, both.changed(value=1)])
    assert [each.verdict for each in results] == ["ok", "unsupported"]


def test_a_scale_that_splits_a_cell_is_said_by_a_box():
    needs("pillow")
    keys = {"antialias": True, "exclude_outside": True}
    linear = case("resize", [7, 9], scale=0.6, method="linear", **keys)
    others = [{"coordinates": "half_pixel_symmetric"}, {"scale": 0.7, "round_size": True}]
    tie = case("resize", [9], scale=1.3, method="box", **keys)
    results = results_on("pillow", [linear, *[linear.changed(**each) for each in others], tie])
    assert [each.verdict for each in results] == ["ok", "ok", "unsupported", "value"]
    assert results[-1].cause == "tie-rounding"


def test_reduce_is_an_average_pool_that_rounds_up():
    needs("pillow")
    pool = case("avg_pool", [5, 6], filter=[2, 3], stride=[2, 3], ceil=True)
    results = results_on("pillow", [pool, pool.changed(ceil=False), pool.changed(stride=1)])
    assert [each.verdict for each in results] == ["ok", "unsupported", "unsupported"]
