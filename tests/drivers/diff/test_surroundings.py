"""Whether two layers agree can turn on the transposes, activations and norms around them."""

import pytest
from flows import Net, compared, partings

from padcheck.backends.names import Names


def swapped(net, x):
    return net.op("transpose", x, shape=(*x.shape[:2], *x.shape[:1:-1]), axes=(0, 1, 3, 2))


@pytest.mark.parametrize("size", [(8, 8), (8, 11)])
def test_a_layer_between_swaps_of_h_and_w_has_its_axes_swapped(size):
    def net(filter, swaps):
        net = Net(1, 2, *size)
        x = net.conv("first", swapped(net, net.x) if swaps else net.x, 3)
        x = net.layer("pool", x, "max_pool", filter=filter, stride=1)
        net.conv("last", swapped(net, x) if swaps else x, 4, [1, 3])
        return net

    assert partings(net([1, 3], False), net([3, 1], True)) == {}
    assert partings(net([1, 3], False), net([1, 3], True)) == {("pool", "pool"): ["filter-differs"] * 2}  # fmt: skip


def test_a_swap_may_only_undo_that_of_the_input():
    a, b = Net(1, 2, 8, 11), Net(1, 2, 11, 8)
    a.conv("conv", a.x, 3, [1, 3])
    b.conv("conv", swapped(b, b.x), 3, [1, 3])
    assert partings(a, b) == {}


@pytest.mark.parametrize(
    ("op", "mode", "agrees"),
    [("Relu", "constant", True), ("Sigmoid", "constant", False), ("Sigmoid", "reflect", True)],
)
def test_a_pad_passes_an_activation_that_leaves_its_cells_alike(op, mode, agrees):
    a, b = Net(1, 2, 8, 8), Net(1, 2, 8, 8)
    a.conv("conv", a.layer("pad", a.op("rectifier", a.x, op=op), "pad", pad=1, mode=mode), 3, 3)
    b.conv("conv", b.op("rectifier", b.layer("pad", b.x, "pad", pad=1, mode=mode), op=op), 3, 3)
    assert (compared(a, b).parted == []) == agrees


@pytest.mark.parametrize(("op", "agrees"), [("Relu", True), ("Sigmoid", False)])
def test_a_relu_after_a_maximum_hides_zeros_in_its_padding(op, agrees):
    a, b = Net(1, 2, 8, 8), Net(1, 2, 8, 8)
    a.op("rectifier", a.layer("pool", a.x, "max_pool", filter=3, stride=2, pad=1), op=op)
    b.op(
        "rectifier",
        b.layer("pool", b.layer("pad", b.x, "pad", pad=1), "max_pool", filter=3, stride=2),
        op=op,
    )
    assert (partings(a, b) == {}) == agrees


@pytest.mark.parametrize(("op", "agrees"), [("BatchNormalization", True), ("instance_norm", False)])
def test_a_crop_does_not_pass_a_norm_of_the_whole_image(op, agrees):
    a, b = Net(1, 2, 8, 8), Net(1, 2, 8, 8)
    a.slice(a.op("cellwise", a.conv("conv", a.x, 3, 3, pad=1), op=op), slice(1, 7), slice(1, 7))
    b.op("cellwise", b.conv("conv", b.x, 3, 3), op=op)
    assert (compared(a, b).parted == []) == agrees


@pytest.mark.parametrize("bias", ["", "b"])
def test_padding_after_a_convolution_lacks_its_bias(bias):
    a, b = Net(1, 2, 8, 8), Net(1, 2, 8, 8)
    a.layer("pad", a.conv("conv", a.x, 3, names=Names(b=bias)), "pad", pad=1)
    b.conv("conv", b.x, 3, pad=1, names=Names(b=bias))
    assert len(compared(a, b).parted) == bool(bias)


def test_a_mean_after_a_sum_on_flattened_cells_is_still_a_global_pool():
    a, b = Net(1, 2, 4, 4), Net(1, 2, 4, 4)
    a.layer("pool", a.conv("conv", a.x, 3), "adaptive_avg_pool", size=1)
    flat = b.op("cellwise", b.op("reshape", b.conv("conv", b.x, 3), shape=(48,)))
    b.op("mean", b.op("reshape", flat, shape=(1, 3, 4, 4)), shape=(1, 3), axes=(2, 3))
    assert partings(a, b) == {}


def test_a_roll_that_is_written_as_slices_is_no_crop():
    def net(roll):
        net = Net(1, 2, 7, 8)
        net.conv("conv", roll(net, net.layer("pad", net.x, "pad", pad=[[0, 1], [0, 0]])), 3, 3)
        return net

    def in_pieces(net, x):
        pieces = [net.slice(x, rows, slice(None)) for rows in (slice(2, 8), slice(2))]
        return net.concat(*pieces, axis=2)

    a, b = net(lambda net, x: net.op("other", x)), net(in_pieces)
    assert (partings(a, b), compared(a, b).missing) == ({}, [])


def test_a_layer_that_is_there_only_for_its_shape_is_not_missing():
    a, b = Net(1, 2, 8, 8), Net(1, 2, 8, 8)
    for net in (a, b):
        net.conv("conv", net.x, 3, 3)
    b.layer("for_a_mask", b.x, "pad", pad=1)
    assert compared(a, b).missing == []


def test_a_duplicate_that_a_converter_merges_is_not_missing():
    a, b = Net(1, 2, 8, 8), Net(1, 2, 8, 8)
    twins = [a.layer(name, a.x, "max_pool", filter=2, stride=2) for name in ("one", "other")]
    a.conv("conv", a.concat(*twins), 3)
    merged = b.layer("one", b.x, "max_pool", filter=2, stride=2)
    b.conv("conv", b.concat(merged, merged), 3)
    assert (compared(a, b).parted, compared(a, b).missing) == ([], [])


def test_a_split_of_which_one_part_is_used_is_a_crop():
    def net(*rows):
        net = Net(1, 2, 12, 12)
        x = net.conv("first", net.x, 3, 3, pad=1)
        spans = [(range(1), range(3), each, range(12)) for each in rows]
        pieces = [net.layers.follow("split", "Split", "slice", [x], x._replace(shape=tuple(map(len, s))), spans=s) for s in spans]  # fmt: skip
        net.conv("second", pieces[0], 4, 3, pad=1)
        return net

    assert partings(net(range(9)), net(range(9), range(9, 12))) == {}
