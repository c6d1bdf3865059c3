"""Dilation as space-to-batch, and other ops that move cells between a layer's axes."""

import pytest
from flows import Net, compared, partings


def moved(net, x, split, order, shape):
    x = net.op("reshape", x, shape=split)
    x = net.op("transpose", x, shape=tuple(split[axis] for axis in order), axes=order)
    return net.op("reshape", x, shape=shape)


def on_blocks(pad, crop, rows=2, columns=3, back=(2, 3, 4, 0, 5, 1)):
    net = Net(2, 4, 9, 9)
    x = net.layer("pad", net.x, "pad", pad=pad)
    high, wide = x.shape[2] // rows, x.shape[3] // columns
    images = rows * columns * 2
    x = moved(net, x, (2, 4, high, rows, wide, columns), (3, 5, 0, 1, 2, 4), (images, 4, high, wide))  # fmt: skip
    x = net.conv("conv", x, 5, 3)
    high, wide = x.shape[2:]
    x = moved(net, x, (rows, columns, 2, 5, high, wide), back, (2, 5, high * rows, wide * columns))
    net.conv("next", net.slice(net.op("rectifier", x), crop, slice(None)), 2)
    return net


def dilated(dilation=(2, 3)):
    net = Net(2, 4, 9, 9)
    x = net.conv("conv", net.x, 5, 3, dilation=list(dilation), pad="same")
    net.conv("next", net.op("rectifier", x), 2)
    return net


def test_space_to_batch_is_dilation():
    assert partings(dilated(), on_blocks([[2, 3], [3, 3]], slice(9))) == {}


def test_other_blocks_are_another_dilation():
    found = partings(dilated((3, 3)), on_blocks([[2, 3], [3, 3]], slice(9)))
    assert "dilation-differs" in found["conv", "conv"]


def test_a_crop_of_the_wrong_end_is_a_difference():
    assert list(partings(dilated(), on_blocks([[2, 3], [3, 3]], slice(1, 10)))) == [("conv", "conv")]  # fmt: skip


def test_blocks_that_are_put_back_in_another_order_are_not_passed():
    found = compared(dilated(), on_blocks([[2, 3], [3, 3]], slice(9), back=(2, 3, 0, 4, 1, 5)))
    assert "conv" not in [a.name for a, _ in found.agreed]


@pytest.mark.parametrize(("kept", "differs"), [(slice(1, 7), False), (slice(2, 8), True)])
def test_a_crop_after_a_pixel_shuffle_is_not_the_earlier_layers(kept, differs):
    def net(rows, shuffle):
        net = Net(1, 2, 4, 4)
        x = shuffle(net, net.conv("first", net.x, 8))
        net.conv("second", net.slice(x, rows, slice(None)), 2, 3)
        return net

    a = net(slice(1, 7), lambda net, x: net.op("other", x, shape=(1, 2, 8, 8)))
    b = net(kept, lambda net, x: moved(net, x, (1, 2, 2, 2, 4, 4), (0, 1, 4, 2, 5, 3), (1, 2, 8, 8)))  # fmt: skip
    assert list(partings(a, b)) == ([("second", "second")] if differs else [])


def test_a_crop_that_padcheck_cannot_follow_is_no_difference():
    a, b = Net(1, 2, 8, 8), Net(1, 2, 8, 8)
    a.conv("causal", a.x, 2, 3, pad=[[2, 0], [2, 0]])
    b.op("other", b.conv("causal", b.x, 2, 3, pad=2), shape=(1, 2, 8, 8), op="Gather")
    found = compared(a, b)
    assert found.parted == []
    assert "differ in size until B's Gather" in found.unpaired[0].reason


def upsampled(order=(0, 1, 2, 3, 4), scale=2):
    """Keras repeats the rows and then the columns. Another order of axes tiles the whole image."""
    net = Net(1, 2, 3, 5)
    x = net.op("reshape", net.conv("first", net.x, 4), shape=(1, 4, 3, 1, 5))
    x = net.op("repeat", x, shape=(1, 4, 3, scale, 5))
    x = net.op("transpose", x, shape=tuple(x.shape[axis] for axis in order), axes=order)
    x = net.op("reshape", x, shape=(1, 4, 3 * scale, 5, 1))
    x = net.op("repeat", x, shape=(1, 4, 3 * scale, 5, scale))
    net.conv("second", net.op("reshape", x, shape=(1, 4, 3 * scale, 5 * scale)), 2, 3)
    return net


def resized(**keys):
    net = Net(1, 2, 3, 5)
    net.conv("second", net.layer("up", net.conv("first", net.x, 4), "resize", **keys), 2, 3)
    return net


def test_repeats_are_a_nearest_upsampling():
    assert partings(resized(scale=2, method="nearest"), upsampled()) == {}
    assert len(partings(resized(scale=2, method="linear"), upsampled())) == 1
    assert len(partings(resized(scale=2, method="nearest"), upsampled(scale=3))) == 1


def test_an_image_that_is_tiled_is_no_upsampling():
    found = compared(resized(scale=2, method="nearest"), upsampled(order=(0, 1, 3, 2, 4)))
    assert "up" not in [a.name for a, _ in found.agreed]


def test_a_separable_layer_may_have_both_halves_on_the_blocks():
    a, b = Net(1, 4, 12), Net(1, 4, 12)
    a.conv("pointwise", a.conv("depthwise", a.x, 4, 3, groups=4, dilation=2), 6)
    x = moved(b, b.x, (1, 4, 6, 2), (3, 0, 1, 2), (2, 4, 6))
    x = b.conv("pointwise", b.op("cellwise", b.conv("depthwise", x, 4, 3, groups=4)), 6)
    moved(b, x, (2, 1, 6, 4), (1, 2, 3, 0), (1, 6, 8))
    assert partings(a, b) == {}
