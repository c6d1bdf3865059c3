"""What wasn't compared is listed, so that it can't pass for agreement."""

import pytest
from flows import Net, compared, partings


def listed(a, b):
    """The names on each side, and the reasons. Nothing may differ."""
    found = compared(a, b)
    assert (found.parted, found.missing) == ([], [])
    names = [(each.side, each.layer.rstrip("0123456789")) for each in found.unpaired]
    return names, {each.reason for each in found.unpaired}


def ending_in(*steps):
    """The sum keeps a slice from being taken as the convolution's own crop."""
    net = Net(1, 2, 8, 8)
    x = net.op("cellwise", net.conv("conv", net.x, 2, 3, pad=1), net.x)
    for step in steps:
        x = step(net, x)
    return net


def gather(cells):
    return lambda net, x: net.op("other", x, shape=(1, 2, cells, cells), op="Gather")


def joined(net, x):
    return net.concat(x, net.op("rectifier", x), axis=2)


def crop(start, stop):
    return lambda net, x: net.slice(x, slice(start, stop), slice(start, stop))


def mean(net, x):
    return net.op("mean", x, shape=(1, 2, 1, 1), axes=(2, 3))


def norm(net, x):
    return net.op("cellwise", x, mean(net, x))


@pytest.mark.parametrize(("step", "name"), [(crop(0, 4), "slice"), (mean, "mean")])
def test_plain_slices_or_means_that_cant_be_compared_are_listed(step, name):
    names, (reason,) = listed(ending_in(step), ending_in(joined, step))
    assert names == [("a", name), ("b", name)]
    assert "inputs differ in size after B's op (concat" in reason


def test_plain_slices_that_keep_other_numbers_of_cells_are_listed():
    names, _ = listed(ending_in(crop(0, 4)), ending_in(crop(0, 6)))
    assert names == [("a", "slice"), ("b", "slice")]


@pytest.mark.parametrize(("step", "cells", "name"), [(crop(0, 4), 4, "slice"), (mean, 1, "mean")])
def test_a_plain_slice_or_mean_without_a_partner_is_listed(step, cells, name):
    found = listed(ending_in(step), ending_in(gather(cells)))
    assert found == ([("a", name)], {"no layer of B stands in its place"})


def test_a_norms_means_are_not_listed():
    assert partings(ending_in(norm), ending_in(joined, norm)) == {}
    assert partings(ending_in(norm), ending_in(gather(8))) == {}


def speech(frames, dilation=1):
    net = Net(1, 4, 20)
    x = net.op("cellwise", net.op("other", net.x, shape=(1, 4, frames)), net.op("other", net.x, shape=(1, 4, 1)))  # fmt: skip
    net.conv("last", net.conv("decoder", x, 4, 3, dilation=dilation), 1, 3)
    net.layers.is_measured = True
    return net


def test_lengths_that_come_from_a_run_and_differ_are_listed_once():
    assert partings(speech(31), speech(31)) == {}
    names, (reason,) = listed(speech(31), speech(21))
    assert names == [("a", "decoder"), ("b", "decoder")]
    assert reason.startswith("A's layer gets 31 and B's gets 21, and no earlier pair explains that")


def test_settings_are_still_compared_on_lengths_that_come_from_a_run():
    assert partings(speech(31), speech(21, 2)) == {("decoder", "decoder"): ["dilation-differs"]}


def test_a_layer_that_is_split_in_two_explains_no_later_size():
    def pool(filter):
        return lambda net, x: net.layer("pool", x, "max_pool", filter=filter, stride=filter)

    def ending(cells):
        return gather(cells), lambda net, x: net.conv("last", x, 3)

    whole, split = ending_in(pool(2), *ending(4)), (pool([2, 1]), pool([1, 2]))
    assert partings(whole, ending_in(*split, *ending(4))) == {}
    assert listed(whole, ending_in(*split, *ending(3)))[0] == [("a", "last"), ("b", "last")]
