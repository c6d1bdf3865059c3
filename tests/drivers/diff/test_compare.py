"""Pairs of layers: which differ, and why."""

import random

import numpy as np
import pytest
from flows import Net, compared, partings

from padcheck.backends.model import Unreadable, Value
from padcheck.core.layer import Tensors
from padcheck.ops.registry import build_case


def row(*steps, size=(8, 8)):
    """The last step that isn't a pad is named main."""
    net = Net(1, 2, *size)
    x = net.x
    for number, (op, keys) in enumerate(steps):
        if op == "relu":
            x = net.op("rectifier", x)
        elif op == "slice":
            x = net.slice(x, *keys)
        else:
            x = net.layer(f"pad{number}" if op == "pad" else "main", x, op, **keys)
    return net


def conv(**keys):
    return "conv", {"filter": 3, "out_channels": 2, "groups": 1} | keys


def up(**keys):
    return "conv_transpose", {"filter": 3, "stride": 2, "out_channels": 2} | keys


def pool(op, **keys):
    return f"{op}_pool", {"filter": 3, "stride": 2} | keys


def pad(cells, **keys):
    return "pad", {"pad": cells, **keys}


def resize(**keys):
    return "resize", {"size": 13, "method": "linear"} | keys


RELU = ("relu", {})
END = [[0, 1], [0, 1]]
DIFFERENT = [
    ([conv(stride=2, pad="same")], [conv(stride=2, pad=1)], "same-wrong-side", "A pads H and W by 0 at the start and 1 at the end (same), and B by 1 and 1, so B's windows start one cell earlier"),
    ([conv(stride=2, pad=1)], [conv(stride=2, pad="same")], "same-wrong-side", "B's windows start one cell later"),
    ([pad(END), conv(stride=2)], [conv(stride=2, pad=[[1, 0], [1, 0]])], "pads-swapped", "B by 1 and 0"),
    ([pad(END), conv(stride=2)], [conv(stride=2, pad=1)], "padding-differs", "one cell earlier"),
    ([conv(pad=1)], [conv()], "padding-dropped", "A has 8 windows on H and W and B has 6"),
    ([conv(pad=1)], [conv(pad=[[1, 1], [2, 0]])], "padding-differs", "A pads W by 1"),
    ([conv(pad=2, dilation=2)], [conv(pad=1)], "dilation-ignored", "A's dilation is 2 and B's is 1"),
    ([conv(pad=1)], [conv(pad=2, dilation=2)], "dilation-differs", "B's is 2"),
    ([conv(pad=1)], [conv(pad=2, filter=5)], "filter-differs", "A's window has 3 cells and B's has 5"),
    ([conv(pad=1)], [conv(pad=1), ("slice", [slice(None, None, 2)])], "stride-differs", "on W, A's stride is 1 and B's is 2"),
    ([pad(1, mode="reflect"), conv()], [conv(pad=1)], "pad-mode", "A pads in reflect mode, and B pads with 0"),
    ([conv(pad=1, pad_mode="reflect")], [pad(1, mode="symmetric"), conv()], "pad-mode", "B pads in symmetric mode"),
    ([conv(pad=1)], [pad(1, value=1), conv()], "padding-value-differs", "B pads with 1"),
    ([pool("max", ceil=True)], [pool("max")], "ceil-ignored", "A has 4 windows on H and W and B has 3, since only A rounds the number up"),
    ([pool("max")], [pool("max", ceil=True)], "ceil-forced", "only B rounds"),
    ([pool("max", pad=1)], [pad(1), pool("max")], "max-pads-with-zero", "B pads with 0, which wins"),
    ([pad(1), pool("max")], [pool("max", pad=1)], "padding-value-differs", "A pads with 0, which wins"),
    ([pool("avg", pad=1)], [pool("avg", pad=1, count_pad=True)], "divisor-counts-padding", "B counts the padding"),
    ([pad(1), pool("avg")], [pool("avg", pad=1)], "divisor-skips-padding", "A counts the padding"),
    ([pool("avg", pad=1, ceil=True, count_pad=True)], [pad([[1, 2], [1, 2]]), pool("avg")], "divisor-counts-overhang", "A's last window runs past its padding"),
    ([pool("avg", divisor=4)], [pool("avg")], "divisor-ignored", "A divides each sum by 4"),
    ([pool("avg")], [pool("max")], "other-op", "A's op is avg_pool and B's is max_pool"),
    ([("adaptive_avg_pool", {"size": 3})], [pool("avg", filter=4)], "adaptive-window-fixed", "B's are fixed"),
    ([("adaptive_avg_pool", {"size": 3})], [("adaptive_avg_pool", {"size": 2})], "size-differs", "A pools to 3×3 and B to 2×2"),
    ([up(pad="same")], [up(pad=1, output_padding=1)], "same-wrong-side", "B's output lies one cell earlier"),
    ([up(pad=1, output_padding=1)], [up(pad=1)], "output-padding-ignored", "A gives 16 cells and B gives 15"),
    ([resize(coordinates="align_corners")], [resize()], "coordinate-rule", "A places its samples by align_corners and B by half_pixel"),
    ([resize()], [resize(method="cubic", cubic_a=-0.5)], "other-filter", "A's method is linear and B's is cubic"),
    ([resize(method="cubic")], [resize(method="cubic", cubic_a=-0.5)], "cubic-kernel", "-0.75 and B's is -0.5"),
    ([resize(size=3, antialias=True)], [resize(size=3)], "antialias-differs", "on in A and off in B"),
    ([resize(method="nearest", nearest="floor")], [resize(method="nearest")], "nearest-rule", "by floor and B by round_up"),
    ([resize()], [resize(size=12)], "size-differs", "A resizes to 13×13 and B to 12×12"),
    ([resize()], [resize(size=None, scale=1.7)], "scale-recomputed", "B by the scale 1.7"),
]  # fmt: skip


@pytest.mark.parametrize(("a", "b", "cause", "said"), DIFFERENT)
def test_a_difference_has_its_cause_and_sentence(a, b, cause, said):
    (parting,) = compared(row(*a), row(*b)).parted
    (contrast,) = parting.contrasts
    assert contrast.cause == cause
    assert said in contrast.sentence


ALIKE = [
    ([conv(stride=2, pad="same")], [pad(END), conv(stride=2)]),
    ([conv(pad=1, pad_mode="edge")], [pad([[1, 1], [0, 0]], mode="edge"), pad([[0, 0], [1, 1]], mode="symmetric"), conv()]),
    ([conv(stride=2, pad=1)], [conv(pad=1), RELU, ("slice", [slice(None, None, 2)] * 2)]),
    ([conv(pad=[[2, 0], [2, 0]])], [conv(pad=2), RELU, ("slice", [slice(-2)] * 2)]),
    ([conv(filter=1, stride=2)], [("slice", [slice(None, None, 2)] * 2), conv(filter=1)]),
    ([pool("max", ceil=True)], [pad(END, value=float("-inf")), pool("max")]),
    ([RELU, pool("max", pad=1)], [RELU, pad(1), pool("max")]),
    ([pool("avg", pad=1, count_pad=True)], [pad(1), pool("avg")]),
    ([pool("avg", filter=2, ceil=True, count_pad=True)], [pool("avg", filter=2)]),
    ([("adaptive_avg_pool", {"size": 2})], [pool("avg", filter=4, stride=4)]),
    ([pool("avg", filter=2)], [resize(size=4)]),
    ([up(pad=1, output_padding=1)], [up(), ("slice", [slice(1, None)] * 2)]),
    ([resize(size=16, method="nearest")], [resize(size=None, scale=2, method="nearest", coordinates="asymmetric", nearest="floor")]),
    ([pool("max")], [pool("max", filter=[3, 1], stride=[2, 1]), pool("max", filter=[1, 3], stride=[1, 2])]),
]  # fmt: skip


@pytest.mark.parametrize(("a", "b"), ALIKE)
def test_another_way_to_write_a_layer_is_no_difference(a, b):
    for first, second in ((a, b), (b, a)):
        found = compared(row(*first), row(*second))
        assert (found.compared, found.parted, found.unpaired) == (1, [], [])


def test_two_mistakes_in_one_layer_are_both_named():
    a, b = row(pool("avg", pad="same")), row(pool("avg", pad=1, count_pad=True))
    assert partings(a, b) == {("main", "main"): ["same-wrong-side", "divisor-counts-padding"]}


def test_a_row_equals_an_image_of_one_row():
    def lifted(**keys):
        net = Net(1, 2, 9)
        padded = net.layer("pad", net.x, "pad", pad=[[2, 0]])
        net.conv("main", net.op("reshape", padded, shape=(1, 2, 1, 11)), 2, [1, 3], **keys)
        return net

    causal = row(conv(pad=[[2, 0]]), size=(9,))
    assert partings(causal, lifted()) == {}
    assert partings(causal, lifted(stride=[1, 2])) == {("main", "main"): ["stride-differs"]}


@pytest.mark.parametrize(("mode", "start", "end"), [("wrap", 7, 0), ("edge", 0, 7), ("reflect", 1, 6)])  # fmt: skip
def test_slices_joined_to_the_ends_are_a_pad(mode, start, end):
    net = Net(1, 2, 8)
    ends = [net.slice(net.x, slice(cell, cell + 1)) for cell in (start, end)]
    net.conv("main", net.concat(ends[0], net.x, ends[1], axis=2), 2, 3)
    assert partings(row(conv(pad=1, pad_mode=mode), size=(8,)), net) == {}
    assert partings(row(conv(pad=1), size=(8,)), net) == {("main", "main"): ["pad-mode"]}


def test_a_constant_that_corrects_the_divisor_counts():
    def corrected(cells):
        net = Net(1, 2, 5)
        padded = net.layer("pad", net.x, "pad", pad=[[0, 1]])
        means = net.layer("main", padded, "avg_pool", filter=2, stride=2)
        net.op("cellwise", means, Value((1, 1, 3), cells), op="MUL")
        return net

    a = row(pool("avg", filter=2, ceil=True), size=(5,))
    assert partings(a, corrected(np.array([[[1, 1, 2]]]))) == {}
    assert partings(a, corrected(np.array([[[2, 1, 1]]]))) != {}
    unknown = compared(a, corrected(None))
    assert unknown.compared == 0
    assert "may make up for that" in unknown.unpaired[0].reason


def test_padding_by_an_op_that_isnt_followed_is_no_alarm():
    net = Net(1, 2, 8, 8)
    net.conv("main", net.op("other", net.x, shape=(1, 2, 10, 10), op="Gather"), 2, 3)
    found = compared(row(conv(pad=1)), net)
    assert found.compared == 0
    assert "B's Gather" in found.unpaired[0].reason


def random_steps(rng, op):
    def ends(least):
        return [[rng.randint(least, 2), rng.randint(least, 2)]]

    keys = {"filter": rng.choice([2, 3, 3]), "stride": rng.choice([1, 2, 2])}
    keys["pad"] = rng.choice(["same", "same_lower", "valid", [[rng.randint(0, 1), rng.randint(0, 1)]]])  # fmt: skip
    if "pool" in op:
        keys |= {"ceil": rng.random() < 0.4} | ({"count_pad": rng.random() < 0.5} if "avg" in op else {})  # fmt: skip
    before = pad(ends(-1), mode=rng.choice(["constant", "constant", "edge"]))
    after = pad([[-rng.randint(0, 1), -rng.randint(0, 1)]])
    return [before] * (rng.random() < 0.4) + [(op, keys)] + [after] * (rng.random() < 0.3)


def outputs(steps, x):
    for op, keys in steps:
        case = build_case({"op": op, "shape": [1, 1, x.shape[2]], "layout": "NCW", **keys})
        w = case.w_shape and np.array([3.0, 5, 11])[: case.w_shape[2]].reshape(case.w_shape)
        x = case.layer().forward(Tensors(x, w))
    return x


@pytest.mark.parametrize("op", ["conv", "conv_transpose", "max_pool", "avg_pool"])
def test_layers_differ_just_when_their_outputs_do_and_the_cause_is_known(op):
    rng, x = random.Random(op), np.random.default_rng(5).normal(size=(300, 1, 9))
    verdicts = []
    for _ in range(250):
        a, b = random_steps(rng, op), random_steps(rng, op)
        if rng.random() < 0.8:
            next(keys for name, keys in b if name == op).update(
                {k: v for name, keys in a if name == op for k, v in keys.items() if k in ("filter", "stride")}
            )  # fmt: skip
        try:
            found = partings(row(*a, size=(9,)), row(*b, size=(9,)))
        except Unreadable:
            continue
        ours, theirs = outputs(a, x), outputs(b, x)
        is_same = ours.shape == theirs.shape and np.allclose(ours, theirs)
        assert (found == {}) == is_same, (a, b)
        assert "unknown" not in found.get(("main", "main"), []), (a, b)
        verdicts.append(is_same)
    assert 10 < sum(verdicts) < len(verdicts) - 10


def test_two_layers_that_changed_places_around_an_activation_differ():
    def net(*filters):
        net = Net(1, 2, 8, 8)
        x = net.conv("first", net.x, 2, filters[0], pad="same")
        net.conv("second", net.op("rectifier", x), 2, filters[1], pad="same")
        return net

    assert len(partings(net([1, 7], [7, 1]), net([7, 1], [1, 7]))) == 2
