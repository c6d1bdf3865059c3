import pytest

pytestmark = pytest.mark.heavy


def test_pillow_on_the_reports(shipped):
    results = shipped("pillow")
    cubic = results["resize-cubic-kernel"]
    assert cubic.output.values.ravel() == pytest.approx([-1.412, 3.314, 12.686, 17.412], abs=1e-3)
    assert (cubic.cause, cubic.kind) == ("cubic-kernel", "convention")
    assert results["resize-to-one-cell"].message == "it always antialiases when shrinking"
