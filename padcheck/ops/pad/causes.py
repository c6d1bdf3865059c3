"""Causes in padding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import get_args

from padcheck.core.cause import Variant, cause, cells, on_some_axes, swapped
from padcheck.core.layer import Array
from padcheck.core.probing import Changes, sibling
from padcheck.core.refusal import Refusal
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pad.reference import Pad, PadMode


@cause("pad-mode")
def pad_mode(case: PadCase, layer: Pad) -> Iterator[Variant]:
    # With no cell left, a constant is all that there is to pad with.
    if min(layer.kept_size) > 0:
        for mode in get_args(PadMode):
            if mode != case.mode:
                sentence = f"it follows mode: {mode}, not {case.mode}"
                yield Variant(replace(layer, mode=mode), sentence, detail=mode)


@cause("pads-swapped")
def pad_ends_swapped(case: PadCase, layer: Pad) -> Iterator[Variant]:
    changes = {
        index: ((b, a), f"the padding on {name} is applied as [{b}, {a}], not [{a}, {b}]")
        for index, (name, (a, b)) in enumerate(zip(case.axis_names, layer.pairs, strict=True))
        if a != b
    }
    return on_some_axes(case, changes, lambda new: replace(layer, pairs=swapped(layer.pairs, new)))


@dataclass(frozen=True)
class PadThenCrop(Pad):
    def applied(self, x: Array, value: float) -> Array:
        return self.cropped(self.extended(x, value))


@cause("crop-after-padding")
def crop_after_padding(case: PadCase, layer: Pad) -> Iterator[Variant]:
    crops_and_pads = any(min(pair) < 0 < max(pair) for pair in layer.pairs)
    if crops_and_pads and layer.mode != "constant":
        sentence = f"it pads before it crops, so {layer.mode} copies cells that the crop removes"
        yield Variant(PadThenCrop(layer.input_size, layer.pairs, layer.mode), sentence)


@cause("negative-pad-ignored")
def negative_pad_ignored(case: PadCase, layer: Pad) -> Iterator[Variant]:
    changes = {
        index: (added, f"the padding of {list(pair)} on {name} is applied as {list(added)}")
        for index, (name, pair, added) in enumerate(
            zip(case.axis_names, layer.pairs, layer.added, strict=True)
        )
        if pair != added
    }
    return on_some_axes(case, changes, lambda new: replace(layer, pairs=swapped(layer.pairs, new)))


def negative_pad_refused(case: PadCase) -> Iterator[Refusal]:
    if case.negative_pad:
        sentence = "negative padding is refused, and the same call is accepted without it"
        longer = {
            "size_in": [
                size + 4 + max(0, *pair)
                for size, pair in zip(case.x_shape[2:], case.pad, strict=True)
            ]
        }
        uncropped = {"pad": case.layer().added}
        yield Refusal("negative-pad-refused", sentence, [longer], [longer | uncropped])


def channels_last_refused(case: PadCase) -> Iterator[Refusal]:
    # The case itself may be refused in both layouts, for a second reason.
    plain: Changes = {"size_in": [4] * case.rank, "pad": 1}
    if case.channels_last and (moved := sibling(case.rearranged(f"NC{case.axis_names}"), **plain)):
        sentence = (
            f"{case.mode} padding is refused as {case.layout} even in a plain case, which is "
            f"accepted as {moved.layout}"
        )
        yield Refusal("layout-refused", sentence, [plain], [moved])


def unpadded_axis_refused(case: PadCase) -> Iterator[Refusal]:
    is_padded = [any(pair) for pair in case.pad]
    if case.mode != "constant" and not all(is_padded):
        bare = " and ".join(n for n, has in zip(case.axis_names, is_padded, strict=True) if not has)
        sentence = (
            f"{case.mode} is refused with no padding on {bare}, and is accepted with some on each "
            "axis"
        )
        plain: Changes = {"size_in": [4] * case.rank}
        refused = plain | {"pad": [[int(has)] * 2 for has in is_padded]}
        yield Refusal("unpadded-axis-refused", sentence, [refused], [plain | {"pad": 1}])


def row_refused(case: PadCase) -> Iterator[Refusal]:
    if case.rank == 1:
        keys = {"op": case.op, "grad": case.grad, "pad": 1, "mode": case.mode}
        row, image = (PadCase.model_validate(keys | {"shape": s}) for s in ([4], [4, 4]))
        sentence = "even the plainest 1-D case is refused, and its 2-D form is accepted"
        yield Refusal("1d-refused", sentence, [row], [image])


def wider_than_input_refused(case: PadCase) -> Iterator[Refusal]:
    widest, kept = [max(pair) for pair in case.pad], case.layer().kept_size
    for name, size, width in zip(case.axis_names, kept, widest, strict=True):
        if width >= size > 0:
            sentence = (
                f"{case.mode} padding of {width} on {name} is refused, since the input has only "
                f"{cells(size)} there"
            )
            if case.negative_pad:
                sentence += " once it is cropped"
            lacking = [max(w + 1 - n, 0) for n, w in zip(kept, widest, strict=True)]
            enough = [n + more for n, more in zip(case.x_shape[2:], lacking, strict=True)]
            wider = {"pad": [[n + 1 if n >= 0 else n for n in pair] for pair in case.pad]}
            yield Refusal("wide-padding-refused", sentence, [{}, wider], [{"size_in": enough}])
            return
