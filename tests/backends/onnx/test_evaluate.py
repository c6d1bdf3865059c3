import numpy as np
import pytest

from padcheck.backends.model import Unreadable

pytestmark = pytest.mark.heavy


def meaning(nodes, size=8, opset=22):
    import onnx.parser

    from padcheck.backends.onnx.model.evaluate import evaluated

    header = f'<ir_version: 10, opset_import: ["" : {opset}]>'
    model = onnx.parser.parse_model(f"{header} main (float[1,1,{size}] x) => (float[?,?,?] y) {{ {nodes} }}")  # fmt: skip
    outcome = evaluated(model, np.arange(1, size + 1, dtype=np.float32).reshape(1, 1, -1))
    return outcome.status if outcome.values is None else outcome.values.ravel().tolist()


def test_windows_follow_the_reference_and_not_the_evaluator():
    pool = 'm = MaxPool <kernel_shape=[2], strides=[1], auto_pad="SAME_LOWER"> (x)\n y = Neg (m)'
    assert meaning(pool, 3) == [-1, -2, -3]


def test_indices_are_those_of_the_maxima():
    nodes = "m, i = MaxPool <kernel_shape=[3], strides=[3], ceil_mode=1> (x)\n y = Cast <to=1> (i)"
    assert meaning(nodes) == [2, 5, 7]


def test_a_window_that_does_not_fit_gives_no_output():
    assert meaning("y = MaxPool <kernel_shape=[9]> (x)") == "error"


def test_a_last_window_outside_is_settled_only_from_opset_22():
    pool = "y = MaxPool <kernel_shape=[1], strides=[2], ceil_mode=1> (x)"
    assert meaning(pool, 4) == [1, 3]
    with pytest.raises(Unreadable, match="opset 20 leaves open"):
        meaning(pool, 4, opset=20)


@pytest.mark.parametrize("nodes", ["y = GridSample (x, x)", "y = Reshape (x, missing)"])
def test_what_cannot_be_judged_is_said(nodes):
    with pytest.raises(Unreadable):
        meaning(nodes)


def test_a_listing_leaves_out_an_attribute_that_is_binary_data():
    import onnx.parser

    from padcheck.backends.onnx.model.emitted import nodes_text

    header = '<ir_version: 10, opset_import: ["" : 15]>'
    model = onnx.parser.parse_model(f'{header} main (float x) => (float y) {{ y = Call <f="conv", config=""> (x) }}')  # fmt: skip
    model.graph.node[0].attribute[1].s = b"\n\x03CPU\x82"
    assert nodes_text(model) == "opset 15\ny = Call(x, f=conv, config=<binary data>)"
