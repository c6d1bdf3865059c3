"""Seeded random chains, in settings that most frameworks can spell."""

import random

from padcheck import api

LAYOUTS = {1: ["W", "NCW", "NWC"], 2: ["HW", "NCHW", "NHWC"], 3: ["NCDHW", "NDHWC"]}


def random_step(pick, rank):
    window = {"filter": pick([1, 2, 3]), "stride": pick([1, 1, 2]), "pad": pick(["valid", "valid", "same", 1])}  # fmt: skip
    channels = pick([1, 2, 3])
    weighted = window | {"out_channels": channels} | pick([{}, {"bias": list(range(channels))}])
    pairs = [[pick([0, 1, 2]), pick([0, 1])] for _ in range(rank)]
    steps = [
        {"op": "conv", **weighted},
        {"op": "conv", **weighted},
        {"op": "conv_transpose", **weighted},
        {"op": "max_pool", **window},
        {"op": "avg_pool", **window, "count_pad": pick([False, False, True])},
        {"op": "pad", "pad": pairs, **pick([{}, {}, {"value": 7}, {"mode": "reflect"}])},
        {"op": "pad", "pad": pairs},
        {"op": "resize", "scale": 2, "method": pick(["linear", "linear", "nearest"])},
        pick(
            [
                {"op": "lp_pool", "filter": 2, "stride": 1},
                {"op": "pool_unpool", "filter": 2, "stride": 2, "pass_size": True},
                {"op": pick(["adaptive_max_pool", "adaptive_avg_pool"]), "size": pick([1, 3])},
                {"op": "resize", "size": 5, "method": "cubic"},
                {"op": "crop_and_resize", "boxes": [0.125, 0.25, 0.75, 0.875], "size": 3},
                {"op": "pad", "pad": [[-1, 0]] * rank},
                {"op": "avg_pool", "filter": 2, "stride": 1, "divisor": 3},
            ]
        ),
    ]
    return pick(steps)


def random_chains(count, seed=0, lengths=(2, 2, 3, 4)):
    pick, chains = random.Random(seed).choice, []
    while len(chains) < count:
        rank = pick([1, 1, 2, 2, 2, 3])
        layout = pick(LAYOUTS[rank])
        shape = [pick({"N": [1, 2], "C": [1, 2, 3]}.get(axis, [4, 5, 6, 8])) for axis in layout]
        steps = [random_step(pick, rank) for _ in range(pick(lengths))]
        try:
            chains.append(api.case(name=f"chain-{len(chains)}", shape=shape, layout=layout, steps=steps))  # fmt: skip
        except api.BadInput:
            continue
    return chains
