import itertools

import numpy as np
import pytest
from helpers import case, needs, reference, write

from padcheck.core.outcome import Outcome
from padcheck.core.probing import sibling
from padcheck.core.trial import Prepared
from padcheck.drivers.sweep.order import smaller_cases
from padcheck.engine.diagnosis.inquiry import diagnose
from padcheck.engine.diagnosis.readings import paired_readings, readings
from padcheck.formats.cases.load import load_cases
from padcheck.ops.registry import op_of

ROW = {"input": "ramp", "weights": [1, 10, 100], "filter": 3, "stride": 2}
"""On three cells, its whole output is 1 10 102 20 203 30 300."""


def row(**keys):
    return case("conv_transpose", [3], **ROW | keys)


@pytest.mark.parametrize(
    ("keys", "values", "is_adjoint"),
    [
        ({"size": 8}, [1, 10, 102, 20, 203, 30, 300, 0], True),
        ({"size": 6, "pad": 1}, [10, 102, 20, 203, 30, 300], True),
        ({"size": 6, "pad": "same"}, [1, 10, 102, 20, 203, 30], True),
        ({"size": 6, "pad": "same_lower"}, [10, 102, 20, 203, 30, 300], True),
        ({"size": 5, "pad": "same"}, [10, 102, 20, 203, 30], True),
        ({"size": 2, "pad": "same"}, [102, 20], False),
        ({"size": 9, "pad": "same_lower"}, [1, 10, 102, 20, 203, 30, 300, 0, 0], False),
        ({"size": 6, "pad": "same", "output_padding": 1}, [10, 102, 20, 203, 30, 300], True),
    ],
)
def test_values_worked_out_by_the_definition(keys, values, is_adjoint):
    assert reference("conv_transpose", [3], **ROW, **keys) == values
    assert row(**keys).is_adjoint_size == is_adjoint


@pytest.mark.parametrize(("layout", "whole"), [("NHWC", [2, 6, 5, 4]), ("NCHW", [2, 4, 6, 5])])
def test_a_whole_shape_is_read_in_the_cases_layout(layout, whole, tmp_path):
    keys = (
        f"shape: [2, 3, 3, 3], layout: {layout}, filter: 3, stride: 2, pad: same, out_channels: 4"
    )
    for spelling in ("size", "output_shape", "output_size"):
        path = write(tmp_path / "c.yaml", f"{{op: conv_transpose, {keys}, {spelling}: {whole}}}")
        assert load_cases([path])[0].size == (6, 5)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"size": 9}, "can't give W a size of 9; use 7 to 8"),
        ({"size": 1, "pad": 5}, "leaves no cells on W"),
        ({"size": 8, "output_padding": 1}, "size already settles"),
        ({"size": [7, 7]}, "2 entries, but the input has 1 spatial axis"),
        ({"size": [1, 2, 7]}, "its C is 2, but the output's is 1; set out_channels"),
        ({"size": [3, 1, 7]}, "its N is 3, but the output's is 1"),
    ],
)
def test_a_size_without_a_meaning_is_refused(keys, words):
    with pytest.raises(ValueError, match=words):
        case("conv_transpose", [1, 1, 3], layout="NCW", **ROW, **keys)


SIZED = [{"size": 8}, {"size": 5, "pad": "same"}, {"size": 10, "pad": "same", "output_padding": 1}]


@pytest.mark.parametrize("keys", SIZED)
def test_size_follows_the_input_and_the_window(keys):
    made = row(**keys, weights=None)
    op = op_of(made)
    assert sibling(made, [7]).size == (made.size[0] + 8,)
    for changes in [*op.nearby(made), *op.larger(made), op.longer(made)]:
        assert sibling(made, **changes).explicit_size
    assert any(each.explicit_size and each.shape == (2,) for each in smaller_cases(made))


@pytest.mark.parametrize("keys", SIZED)
def test_every_reading_can_be_computed(keys):
    made = row(**keys | {"dilation": 2, "size": keys["size"] + 2})
    singles = list(readings(made))
    for reading in [*singles, *paired_readings(made, singles)]:
        assert reading.layer.axes[0].windows == 3
        reading.answer(made, made.tensors())


@pytest.mark.parametrize(
    ("keys", "theirs", "sentence"),
    [
        ({"size": 8}, {"size": None}, "size is left out, so W has 7 cells, not 8"),
        ({"size": 4, "pad": "same"}, {"pad": "same_lower"}, "the odd cell of padding on W goes at the start"),
        ({"size": 4, "pad": "same", "output_padding": 1}, {"output_padding": None}, "output_padding is left out of the total crop"),
        ({"size": 4, "pad": "same"}, None, "a size of [4] is refused"),
    ],
)  # fmt: skip
def test_causes(keys, theirs, sentence):
    def ask(other, data):
        if theirs is None and other.explicit_size:
            return Outcome("error")
        return Outcome.of(other.changed(**theirs or {}).answer(data).values)

    prepared = Prepared.of(row(**keys))
    assert sentence in diagnose(prepared.ending_in(ask(*prepared[:2])), ask).sentence


@pytest.mark.heavy
def test_with_numbers_it_means_what_torchs_output_size_does():
    needs("torch")
    import torch

    for stride, pad, dilation in itertools.product((1, 2, 3), (0, 1), (1, 2)):
        layer = torch.nn.ConvTranspose1d(2, 2, 3, stride, pad, bias=False, dilation=dilation)
        least = 3 * stride + 2 * dilation + 1 - 2 * pad
        for size in range(least, least + stride):
            keys = {"filter": 3, "stride": stride, "pad": pad, "dilation": dilation, "size": size}
            made = case("conv_transpose", [1, 2, 4], layout="NCW", **keys)
            data = made.tensors()
            layer.weight.data = torch.tensor(data.w)
            theirs = layer(torch.tensor(data.x), output_size=[size]).detach().numpy()
            np.testing.assert_array_equal(made.answer(data).values, theirs)
            assert made.is_adjoint_size


@pytest.mark.heavy
def test_tensorflow_takes_just_the_adjoint_sizes_and_agrees_on_them():
    needs("tensorflow")
    import tensorflow as tf

    for filter, stride, size in itertools.product((1, 2, 3, 4), (1, 2, 3), range(1, 12)):
        keys = {"filter": filter, "stride": stride, "pad": "same", "size": [1, size, 2]}
        made = case("conv_transpose", [1, 3, 2], layout="NWC", **keys)
        data = made.tensors()
        arguments = made.in_layout(data.x), data.w.T, [1, size, 2], stride, "SAME"
        if made.is_adjoint_size:
            theirs = tf.nn.conv1d_transpose(*arguments)
            np.testing.assert_array_equal(made.in_layout(made.answer(data).values), theirs)
        else:
            # With oneDNN, the refusal is of another type.
            with pytest.raises((tf.errors.InvalidArgumentError, tf.errors.AbortedError)):
                tf.nn.conv1d_transpose(*arguments)
