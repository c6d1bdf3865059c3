"""The cases that a sweep gives crop_and_resize, resize, pad and the adaptive pools."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, get_args

from padcheck.core.space import Keys, Part, each_axis, on_axis, pairwise
from padcheck.formats.ranges import Ranges
from padcheck.ops.pad.reference import PadMode
from padcheck.ops.resize.reference import CoordinateRule, NearestRule
from padcheck.ops.window.space import BATCH_AND_LAYOUT, MIXED, mixed_input, mixed_sizes

EVERY_RULE_UP_TO = 5
LARGEST_PAD = 4
_CHANNELS = [1, 2, 3, 4, 5, 8, 9, 16, 17]
_OUTPUT_SIZES = [1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 16]

COMMON_RESIZES: list[Keys] = [
    {"method": "nearest"},
    {"method": "nearest", "coordinates": "asymmetric", "nearest": "floor"},
    {"method": "linear"},
    {"method": "linear", "coordinates": "align_corners"},
    {"method": "linear", "antialias": True, "exclude_outside": True},
    {"method": "cubic"},
    {"method": "area"},
]


def _every_resize() -> Iterator[Keys]:
    yield {"method": "area"}
    for coordinates, flag in product(get_args(CoordinateRule), (False, True)):
        for nearest in () if flag else get_args(NearestRule):
            yield {"method": "nearest", "coordinates": coordinates, "nearest": nearest}
        for exclude in (False, True):
            rules = {"coordinates": coordinates, "antialias": flag, "exclude_outside": exclude}
            if flag or not exclude:
                yield {"method": "linear", **rules}
            yield from ({"method": "cubic", **rules, "cubic_a": a} for a in (-0.75, -0.5))


def _sized(
    op: str, settings: Sequence[Keys], outputs: Sequence[int], rank: int, axis: int, size: int
) -> Part:
    """One input size on one axis, to each output size, with each of the settings."""

    def keys(index: int) -> Keys:
        output, setting = divmod(index, len(settings))
        sizes = {"shape": on_axis(rank, axis, size), "size": on_axis(rank, axis, outputs[output])}
        return {"op": op, "layout": "DHW"[-rank:], **sizes, **settings[setting]}

    return Part((size, rank, -axis), len(settings) * len(outputs), keys)


def _mixed(op: str, ranks: Sequence[int], ranges: Ranges, **own: Sequence[Keys]) -> Iterator[Part]:
    """Each of `own` is a factor whose levels are keys. A key's tuple is cut down to the rank."""

    def build(rank: int, row: Keys) -> Keys:
        keys = {"op": op, **mixed_input(rank, row, row["channels"]), "grad": row["grad"]}
        for name in own:
            keys |= {k: v[-rank:] if isinstance(v, tuple) else v for k, v in row[name].items()}
        if "boxes" in keys:
            keys["box_indices"] = [(box + 1) % row["batch"] for box in range(len(keys["boxes"]))]
        return keys

    for rank in ranks if ranges.mixed else ():
        factors: dict[str, Sequence[Any]] = {
            **mixed_sizes(rank),
            **BATCH_AND_LAYOUT,
            **own,
            "channels": _CHANNELS,
            "grad": [None, None, "input"],
        }
        yield pairwise((MIXED, rank), factors, partial(build, rank))


def _output_sizes() -> list[Keys]:
    sizes = _OUTPUT_SIZES
    return [{"size": (n % 5 + 1, sizes[(3 * n + 2) % 11], sizes[n])} for n in range(len(sizes))]


def crop_parts(op: str, ranges: Ranges) -> Iterator[Part]:
    if 2 not in ranges.rank:
        return
    whole = {"boxes": [[0, 0, 1, 1]], "extrapolation": -1000}
    settings = [{**whole, "method": method} for method in ("linear", "nearest")]
    for size, axis in product(ranges.sample_size, (1, 0)):
        yield _sized(op, settings, ranges.sample_size, 2, axis, size)
    boxes = [
        [[0, 0, 1, 1]],
        [[0.25, 0.5, 0.75, 1]],
        [[0.1, 0.2, 0.7, 0.9]],
        [[1, 1, 0, 0]],
        [[-0.25, 0.125, 0.5, 1.5]],
        [[0.5, 0.5, 0.5, 0.5]],
        [[0, 0.5, 1, 1], [0.25, 0, 0.75, 0.5]],
    ]
    each_box = [{"boxes": listed} for listed in boxes]
    yield from _mixed(op, [2], ranges, rule=settings, boxes=each_box, output=_output_sizes())


def resize_parts(op: str, ranges: Ranges) -> Iterator[Part]:
    # Most frameworks resize only images, so the long run of sizes is on an image's W if it can be.
    rank = 2 if 2 in ranges.rank else ranges.rank[0]
    for size in ranges.sample_size:
        yield _sized(op, COMMON_RESIZES, ranges.sample_size, rank, rank - 1, size)
    small = [size for size in ranges.sample_size if size <= EVERY_RULE_UP_TO]
    every = list(_every_resize())
    for (rank, axis), size in product(each_axis(ranges.rank), small):
        yield _sized(op, every, small, rank, axis, size)
    scales = [(2, 2, 2), (1, 0.5, 0.5), (1, 1.5, 1.5), (1.5, 0.6, 0.7), (1, 3, 0.8), (0.7, 1, 2.3)]
    outputs = _output_sizes() + [{"scale": scale} for scale in scales]
    yield from _mixed(op, ranges.rank, ranges, rule=COMMON_RESIZES + every[1::7], output=outputs)


def adaptive_parts(op: str, ranges: Ranges) -> Iterator[Part]:
    for (rank, axis), size in product(each_axis(ranges.rank), ranges.size):
        yield _sized(op, [{}], ranges.size, rank, axis, size)
    yield from _mixed(op, ranges.rank, ranges, output=[{"size": 1}, *_output_sizes()])


def pad_parts(op: str, ranges: Ranges) -> Iterator[Part]:
    modes: list[Keys] = [{"mode": mode} for mode in get_args(PadMode)]
    modes[0]["value"] = 7
    settings = list(product(product(range(LARGEST_PAD + 1), repeat=2), modes))

    def keys(rank: int, axis: int, size: int, index: int) -> Keys:
        pair, mode = settings[index]
        sizes = {"shape": on_axis(rank, axis, size), "pad": on_axis(rank, axis, pair, (0, 0))}
        return {"op": op, "layout": "DHW"[-rank:], **sizes, **mode}

    for (rank, axis), size in product(each_axis(ranges.rank), ranges.size):
        yield Part((size, rank, -axis), len(settings), partial(keys, rank, axis, size))
    pads = [(1, 1, 1), (0, (1, 2), (2, 0)), ((1, 0), 0, (0, 3)), (2, (0, 1), 1), (0, 2, (5, 4))]
    yield from _mixed(op, ranges.rank, ranges, mode=modes, pad=[{"pad": pad} for pad in pads])
