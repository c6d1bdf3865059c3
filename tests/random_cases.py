"""Seeded cases of each op that identify covers, and each as a plain function."""

from typing import get_args

import numpy as np

from padcheck.core.errors import BadInput
from padcheck.core.layout import shape_in_layout
from padcheck.formats.cases.load import case_from_keys
from padcheck.ops.pad.reference import PadMode
from padcheck.ops.resize.reference import Method, NearestRule, SweptRule

KINDS = ["conv", "conv_transpose", "max_pool", "avg_pool", "lp_pool", "adaptive_max_pool", "adaptive_avg_pool", "resize", "scale", "pad", "crop-resize", "resize-crop"]  # fmt: skip


def as_function(case):
    def function(x):
        values = case.answer(case.tensors_with(case.input_channels_first(x))).values
        return case.in_layout(values).astype(np.float32)

    return function


def random_case(kind, random):
    while True:
        try:
            case = case_from_keys(_keys(kind, random))
        except BadInput:
            continue
        if case.w_shape:
            weights = [random.gauss(0, 1) for _ in range(np.prod(case.w_shape))]
            case = case.changed(weights=weights)
        if not case.answer(case.tensors()).undefined.any():
            return case


def _keys(kind, random):
    pick, layout = random.choice, random.choice(["NCHW", "NCHW", "NHWC", "HW", "NCW", "NCDHW"])
    rank = len(layout.strip("NC"))
    channels = pick([1, 2, 3, 4]) if "C" in layout else 1

    def each(low, high):
        alike = random.random() < 0.5
        values = [random.randint(low, high) for _ in range(rank)]
        return values[:1] * rank if alike else values

    def pairs(low, high):
        return [list(pair) for pair in zip(each(low, high), each(low, high), strict=True)]

    shape = (pick([1, 2]) if "N" in layout else 1, channels, *each(5, 9 if rank == 3 else 20))
    keys = {"shape": list(shape_in_layout(shape, layout)), "layout": layout}
    resize = {"op": "resize", "size": each(2, 24), "method": pick([*get_args(Method), "nearest", "linear", "cubic"]), "coordinates": pick(get_args(SweptRule)), "nearest": pick(get_args(NearestRule)), "antialias": pick([False, True]), "cubic_a": pick([-0.5, -0.75]), "exclude_outside": pick([False, True])}  # fmt: skip
    crop = {"op": "pad", "pad": pairs(-2, 0)}
    if "-" in kind:
        resize["size"] = each(6, 24)  # A crop that leaves one cell isn't looked for.
        return keys | {"steps": [crop, resize] if kind == "crop-resize" else [resize, crop]}
    if kind == "resize":
        return keys | resize | {"cubic_a": pick([-0.5, -0.75, -0.6, -1])}
    if kind == "scale":
        del resize["size"]
        return keys | resize | {"scale": pick([0.5, 0.7, 1.5, 1.25, 2.3]), "round_size": pick([False, True])}  # fmt: skip
    keys["op"] = kind
    if kind == "pad":
        return keys | {
            "pad": pairs(-2, 4),
            "mode": pick(get_args(PadMode)),
            "value": pick([0, 1.5]),
        }
    if kind.startswith("adaptive"):
        return keys | {"size": each(1, 9)}
    keys |= {"filter": each(1, 4), "stride": each(1, 3), "dilation": pick([1, 1, each(1, 3)])}
    keys["pad"] = pick(["valid", "same", "same_lower", each(0, 2), pairs(0, 2)])
    if kind.endswith("pool"):
        own = {"avg_pool": {"count_pad": pick([False, True])}, "lp_pool": {"p": pick([1, 2, 3])}}
        return keys | {"ceil": pick([False, True])} | own.get(kind, {})
    groups = pick([1, channels])
    keys |= {"groups": groups, "out_channels": groups * pick([1, 2, 3])}
    if pick([False, True]):
        keys["bias"] = [random.gauss(0, 1) for _ in range(keys["out_channels"])]
    if kind == "conv":
        return keys | {"pad_mode": pick(["constant", pick(get_args(PadMode))])}
    return keys | {"output_padding": each(0, 1)}
