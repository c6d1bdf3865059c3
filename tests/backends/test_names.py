"""What a model's tensors and operators are called."""

from types import SimpleNamespace

import pytest

from padcheck.backends.litert.model.graph import Operator
from padcheck.backends.litert.model.names import names_in
from padcheck.backends.names import Names, identifiers


@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("/resnet/embedder/embedder/convolution/Conv_output_0", "embedder_embedder_convolution_Conv_output_0"),
        ("a/" + "b" * 48, "b" * 48),
        ("a" + "b" * 48, "b" * 48),
        ("a" * 50 + ":0", "x_0"),
    ],
)  # fmt: skip
def test_a_long_name_loses_whole_words(name, word):
    assert identifiers(Names(x=name), "") == {"x": word}


@pytest.mark.parametrize(
    ("tensor", "name"),
    [
        ("net/relu/Relu;net/stem/convolution", "net/stem/convolution"),
        ("net/grouped/BiasAdd;convolution/Squeeze;convolution1", "net/grouped/BiasAdd"),
        ("Relu;convolution1", "convolution1"),
    ],
)
def test_a_litert_operator_goes_by_a_piece_with_a_scope(tensor, name):
    conv = Operator(0, "CONV_2D", None, [], [0])
    assert names_in(SimpleNamespace(operators=[conv], tensors=[SimpleNamespace(name=tensor)])) == [name]  # fmt: skip
