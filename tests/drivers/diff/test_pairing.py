"""Which layer of B stands for which of A."""

import random

import pytest
from flows import Net, compared, partings


def branches(dilations, order=None, merge="concat"):
    net = Net(1, 3, 16, 16)
    stem, ends = net.conv("stem", net.x, 4), {}
    for place in order or range(len(dilations)):
        reduced = net.conv(f"reduce{place}", stem, 2)
        ends[place] = net.conv(f"wide{place}", reduced, 4, 3, pad="same", dilation=dilations[place])
    ends = [ends[place] for place in sorted(ends)]
    net.conv("head", net.concat(*ends) if merge == "concat" else net.op("cellwise", *ends), 5)
    return net


@pytest.mark.parametrize("merge", ["concat", "add"])
def test_the_order_in_which_a_file_lists_branches_doesnt_count(merge):
    a = branches([1, 2, 3], merge=merge)
    assert partings(a, branches([1, 2, 3], [2, 0, 1], merge)) == {}
    wrong = branches([1, 4, 3], [2, 1, 0], merge)
    assert partings(a, wrong) == {("wide1", "wide1"): ["dilation-differs"]}


def test_branches_that_changed_places_differ_in_a_concatenation_and_not_in_a_sum():
    assert partings(branches([2, 3]), branches([3, 2])).keys() == {("wide0",) * 2, ("wide1",) * 2}
    assert partings(branches([2, 3], merge="add"), branches([3, 2], merge="add")) == {}


def test_pools_that_changed_places_differ():
    def net(*ops):
        net = Net(1, 3, 16, 16)
        x = net.conv("first", net.x, 4)
        for number, op in enumerate(ops):
            x = net.layer(f"pool{number}", x, op, filter=2, stride=2)
        net.conv("last", x, 4)
        return net

    assert len(partings(net("max_pool", "avg_pool"), net("avg_pool", "max_pool"))) == 2


def residual(changes=None, skipped=(), classes=10):
    net, changes = Net(1, 3, 32, 32), changes or {}

    def add(name, x, op="conv", **keys):
        return x if name in skipped else net.layer(name, x, op, **keys | changes.get(name, {}))

    x = add("stem", net.x, filter=3, pad=1, out_channels=8)
    x = add("pool", x, "max_pool", filter=3, stride=2, ceil=True)
    for block in range(6):
        y = add(f"narrow{block}", x, filter=1, out_channels=4)
        y = add(f"wide{block}", y, filter=3, pad=1)
        x = net.op("cellwise", x, add(f"back{block}", y, filter=1, out_channels=8))
    x = add("up", x, "resize", size=[2 * x.shape[2]] * 2, method="linear")
    add("head", x, filter=1, out_channels=classes)
    return net


def test_every_mistake_is_found_in_one_pass_though_the_first_changes_the_sizes():
    changes = {
        "pool": {"ceil": False},
        "wide3": {"pad": [[2, 0], [1, 1]]},
        "up": {"coordinates": "align_corners"},
    }
    assert partings(residual(), residual(changes)) == {
        ("pool", "pool"): ["ceil-ignored"],
        ("wide3", "wide3"): ["padding-differs"],
        ("up", "up"): ["coordinate-rule"],
    }
    assert partings(residual(), residual({"pool": {"ceil": False}})).keys() == {("pool", "pool")}


@pytest.mark.parametrize("skipped", [["wide0"], ["wide5"], ["wide1", "wide4"]])
def test_a_missing_convolution_is_listed_and_the_rest_still_pair(skipped):
    found = compared(residual(), residual({"wide2": {"pad_mode": "edge"}}, skipped))
    assert [(each.side, each.layer) for each in found.unpaired] == [("a", n) for n in skipped]
    assert [(each.a.name, each.b.name) for each in found.parted] == [("wide2", "wide2")]
    assert all(a.name == b.name for a, b in found.agreed)


def test_a_missing_pool_is_a_difference_at_the_next_layer():
    found = compared(residual(), residual(skipped=["pool"]))
    assert [each.layer for each in found.unpaired] == ["pool"]
    (parting,) = found.parted
    assert (parting.a.name, parting.contrasts[0].cause) == ("narrow0", "input-size-differs")


def test_another_number_of_classes_is_no_difference():
    assert partings(residual(), residual(classes=7)) == {}


def test_a_mean_stands_for_a_global_pool_and_a_norms_mean_is_left_alone():
    a, b = Net(1, 3, 8, 8), Net(1, 3, 8, 8)
    a.layer("pool", a.conv("conv", a.x, 4), "adaptive_avg_pool", size=1)
    x = b.conv("conv", b.x, 4)
    x = b.op("cellwise", x, b.op("mean", x, shape=(1, 1, 8, 8), axes=(1,)))
    x = b.op("transpose", x, shape=(1, 8, 8, 4), axes=(0, 2, 3, 1))
    b.op("mean", x, shape=(1, 4), axes=(1, 2))
    found = compared(a, b)
    assert (found.compared, found.parted, found.unpaired) == (2, [], [])


def random_net(seed, order, wrong=None):
    """Blocks of parallel branches with few distinct widths, listed in the order that `order` picks."""
    rng, net = random.Random(seed), Net(1, 3, 12, 12)
    x = net.x
    for block in range(4):
        plans = [
            [(rng.choice(["conv", "conv", "avg_pool"]), rng.choice([3, 3, 5])) for _ in range(rng.randint(1, 3))]
            for _ in range(rng.randint(1, 4))
        ]  # fmt: skip
        ends = {}
        for branch in order.sample(range(len(plans)), len(plans)):
            y = x
            for depth, (op, filter) in enumerate(plans[branch]):
                name = f"{block}.{branch}.{depth}"
                keys = {"pad": [[filter - 1, 0]] * 2 if name == wrong else "same", "stride": 1}
                keys |= {"out_channels": 4} if op == "conv" else {}
                y = net.layer(name, y, op, filter=filter, **keys)
            ends[branch] = y
        x = net.concat(*[ends[branch] for branch in sorted(ends)])
    return net


@pytest.mark.parametrize("seed", range(30))
def test_a_planted_mistake_is_found_at_its_own_layer(seed):
    a = random_net(seed, random.Random(1))
    wrong = random.Random(seed).choice(a.layers.read).node
    assert partings(a, random_net(seed, random.Random(2))) == {}
    assert partings(a, random_net(seed, random.Random(3), wrong)).keys() == {(wrong, wrong)}


def test_the_same_network_at_another_width_pairs_in_order():
    def net(*widths):
        net = Net(1, 3, 8, 8)
        x = net.x
        for number, width in enumerate(widths):
            x = net.conv(f"conv{number}", x, width, 3, stride=1 + number % 2, pad=1)
        return net

    found = compared(net(8, 16, 32), net(4, 8, 16))
    assert [a.name == b.name for a, b in found.agreed] == [True] * 3


def dilated_blocks(bypass=None):
    """`bypass` gives what each convolution's result is multiplied by, from its input."""
    net = Net(1, 4, 32)
    x = net.x
    for block, dilation in enumerate([1, 3, 5]):
        y = x
        for half, gap in enumerate([dilation, 1]):
            scale = [bypass(net, y)] if bypass else []
            conv = net.conv(f"conv{block}.{half}", y, 4, 3, dilation=gap, pad=gap)
            y = net.op("cellwise", conv, *scale)
        x = net.op("cellwise", x, y)
    return net


def test_a_scale_that_is_carried_round_each_layer_is_no_branch():
    def scale(net, x):
        scalar = net.layers.follow("scale", "op", "other", [x], x._replace(shape=()))
        return net.op("cellwise", scalar, shape=(4, 1))

    assert partings(dilated_blocks(), dilated_blocks(scale)) == {}


def test_layers_that_only_look_alike_are_not_said_to_differ():
    assert (
        compared(dilated_blocks(), dilated_blocks(lambda net, x: net.op("other", x))).parted == []
    )


def test_a_norms_mean_is_not_counted_as_a_layer():
    def net():
        net = Net(1, 4, 20)
        mean = net.op("mean", x := net.conv("conv", net.x, 4, 3), shape=(1, 4, 1), axes=(2,))
        net.op("cellwise", x, mean)
        return net

    assert compared(net(), net()).compared == 1


def test_a_pool_with_nothing_in_its_place_is_missing():
    def net(middle, last=None):
        net = Net(1, 2, 8, 8)
        x = net.conv("second", middle(net, net.conv("first", net.x, 3)), 4)
        if last:
            net.layer("last", x, "max_pool", filter=2, stride=2)
        return net

    def missing(a, b):
        return [(side, node.name) for side, node in compared(a, b).missing]

    def pool(net, x):
        return net.layer("pool", x, "avg_pool", filter=3, stride=1, pad=1)

    bare = net(lambda net, x: net.op("rectifier", x))
    assert missing(net(pool), bare) == [("a", "pool")]
    assert missing(bare, net(pool, last=True)) == [("b", "pool"), ("b", "last")]
    assert missing(net(pool), net(lambda net, x: net.op("other", x))) == []
    assert missing(net(pool), net(lambda net, x: net.conv("blur", x, 3, 3, pad=1, groups=3))) == []


def test_pools_in_a_row_are_not_held_against_pools_side_by_side():
    a, b = Net(1, 2, 8, 8), Net(1, 2, 8, 8)
    a.concat(
        *[a.layer(f"wide{n}", a.x, "max_pool", filter=n, stride=1, pad=n // 2) for n in (3, 5)]
    )
    first = b.layer("first", b.x, "max_pool", filter=3, stride=1, pad=1)
    b.concat(first, b.layer("second", first, "max_pool", filter=3, stride=1, pad=1))
    assert (compared(a, b).parted, compared(a, b).missing) == ([], [])


def test_a_forgotten_crop_after_a_sum_is_missing():
    a, b = Net(1, 2, 8, 8), Net(1, 2, 8, 8)
    summed, _ = (net.op("cellwise", net.conv("conv", net.x, 2, 3, pad=1), net.x) for net in (a, b))
    a.slice(summed, slice(2, 6), slice(2, 6))
    assert [(side, node.text) for side, node in compared(a, b).missing] == [
        ("a", "crop [[2, 2], [2, 2]], on 8×8")
    ]


def test_like_branches_are_told_apart_by_the_names_of_their_inputs():
    def net(**pads):
        net = Net(1, 2, 8, 8)
        other = net.layers.enter("other", net.x._replace(flow=None))
        for name, x in (("x", net.x), ("other", other)):
            net.conv(f"after_{name}", x, 2, 3, stride=2, pad=pads[name])
        return net

    even, late = 1, [[0, 1], [0, 1]]
    assert len(partings(net(x=even, other=late), net(x=late, other=even))) == 2


def test_a_crop_of_other_cells_before_like_layers_is_named_as_that():
    def net(rows):
        net = Net(1, 2, 12, 12)
        net.conv("conv", net.slice(net.x, rows, slice(None)), 2, 3, pad=1)
        return net

    assert partings(net(slice(2, 10)), net(slice(8))) == {("conv", "conv"): ["crop-differs"]}
