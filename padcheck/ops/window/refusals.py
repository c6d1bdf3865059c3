"""Why a backend may refuse a convolution or a pool."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from padcheck.core.case import Case, Keys
from padcheck.core.probing import Changes, sibling, with_channels_last
from padcheck.core.refusal import Refusal
from padcheck.core.windows import same_total
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.same_causes import size_without_negative_padding


def longer(case: Windowed) -> Changes:
    """More cells on each axis, with the same remainder, so that the padding stays."""
    return {"size_in": [axis.size + axis.span * axis.stride for axis in case.axes]}


def _as_numbers(case: Windowed) -> Changes:
    return {"pad": [[axis.before, axis.after] for axis in case.axes], "ceil": None}


def negative_same_padding(case: Windowed) -> Iterator[Refusal]:
    totals = [same_total(axis.size, axis.span, axis.stride) for axis in case.axes]
    if case.is_same and min(totals) < 0:
        name = case.axis_names[totals.index(min(totals))]
        yield Refusal(
            "same-unclamped",
            f"total padding on {name} is {min(totals)} and isn't clamped, so the call is refused",
            refused=[longer(case)],
            accepted=[{"size_in": size_without_negative_padding(case)}, _as_numbers(case)],
        )


def dilation_refused(case: Windowed) -> Iterator[Refusal]:
    if not case.is_dilated:
        return
    plain: Changes = {"dilation": 1, "output_padding": None}
    if case.is_same:
        sentence = (
            f"same is refused with dilation {max(case.dilation)}, though each is accepted alone"
        )
        alone = [plain, _as_numbers(case), longer(case) | {"pad": "valid"}]
        yield Refusal("same-dilated-refused", sentence, [longer(case)], alone)
    refused = [longer(case) | {"pad": pad, "output_padding": None} for pad in ("valid", 1)]
    sentence = f"dilation {max(case.dilation)} is refused, and the same call is accepted without it"
    yield Refusal("dilation-refused", sentence, refused, [plain])


def short_input_refused(case: Windowed) -> Iterator[Refusal]:
    for axis, name in zip(case.axes, case.axis_names, strict=True):
        if axis.size < axis.span:
            sentence = (
                f"{name} has {axis.size} and the window spans {axis.span}, and that is refused"
            )
            shortest = {"size_in": [1 if a.size < a.span else a.size + a.stride for a in case.axes]}
            enough = {"size_in": [max(a.size, a.span) for a in case.axes]}
            sentence += " though padding or ceil makes it fit"
            yield Refusal("short-input-refused", sentence, [{}, shortest], [enough, longer(case)])
            return


def plain_geometry(case: Windowed, pad: int = 0) -> Changes:
    """A size that whole windows fill, and even padding: nothing else to take offence at."""
    size = [axis.span + 4 * axis.stride - 2 * pad for axis in case.axes]
    return {"size_in": size, "pad": pad, "ceil": None, "output_padding": None}


def padding_refused(case: Windowed) -> Iterator[Refusal]:
    if not case.is_padded:
        return
    sentence = "padding is refused, and the same call is accepted without it"
    yield Refusal("padding-refused", sentence, [plain_geometry(case, 1)], [plain_geometry(case)])
    if case.grad:
        # Without padding, the gradient may fail for a second reason.
        forward: Changes = {"grad": None}
        refused = [forward, plain_geometry(case, 1) | forward]
        sentence = "padding is refused, and the forward call runs without it"
        yield Refusal("padding-refused", sentence, refused, [plain_geometry(case) | forward])
    for name, (before, after) in zip(
        case.axis_names, () if case.is_same else case.pairs, strict=False
    ):
        if before != after:
            sentence = (
                f"padding of {[before, after]} on {name} is refused, and even padding is accepted"
            )
            uneven = [
                plain_geometry(case) | {"pad": [pair] * case.rank} for pair in ([1, 0], [0, 1])
            ]
            yield Refusal("uneven-padding-refused", sentence, uneven, [plain_geometry(case, 1)])
            return


def row_refused(case: Windowed) -> Iterator[Refusal]:
    if case.rank > 1:
        return
    plain: Changes = plain_geometry(case) | {"pad": case.pad if case.is_same else 0}

    def as_image() -> Case | None:
        if (row := sibling(case, **plain)) is None:
            return None
        image = row.rearranged("NCHW")
        return row.changed(shape=image.shape, layout=image.layout, **image.entries_by_axis())

    sentence = "a 1-D case is refused, and is accepted as an image of height 1"
    if case.is_same:
        sentence = f"with {case.pad}, {sentence}"
    yield Refusal("1d-refused", sentence, [plain], [as_image])


def layout_refused(case: Windowed) -> Iterator[Refusal]:
    # Without N, it may be the missing batch axis that is refused.
    if "N" not in case.layout or "C" not in case.layout or case.channels_last:
        return
    # The case itself may be refused in both layouts, for a second reason.
    plain: Keys = {**plain_geometry(case), "size_in": [9] * case.rank, "filter": 3, "stride": 1}
    plain |= {"dilation": 1, "pad": int(case.is_padded and not case.is_same)}
    if case.w_shape:
        plain |= {"groups": None, "weights": None}

    def plain_and_moved() -> Case | None:
        moved = with_channels_last(case)
        return None if moved is None else sibling(moved, **plain)

    other = f"N{case.axis_names}C"
    sentence = f"{case.layout} is refused even in a plain case, which is accepted as {other}"
    yield Refusal("layout-refused", sentence, [plain], [plain_and_moved])
    sentence = f"{case.layout} is refused, and the same call is accepted as {other}"
    as_it_is = partial(with_channels_last, case)
    yield Refusal("layout-refused", sentence, [{}, longer(case)], [as_it_is])


def unequal_strides_refused(case: Windowed) -> Iterator[Refusal]:
    if len(set(case.stride)) == 1:
        return
    longest = max(case.stride)
    size = [max(case.filter) + 4 * longest] * case.rank
    plain: Changes = {**plain_geometry(case), "size_in": size, "dilation": 1}
    sentence = (
        f"strides of {list(case.stride)} are refused, and {longest} on every axis is accepted"
    )
    refused = [plain, plain | {"stride": case.stride[::-1]}]
    yield Refusal("unequal-strides-refused", sentence, refused, [plain | {"stride": longest}])


def batch_refused(case: Windowed) -> Iterator[Refusal]:
    if (images := case.x_shape[0]) > 1:
        sentence = f"a batch of {images} is refused, and the same call is accepted on one image"
        several = [plain_geometry(case) | {"batch": count} for count in (images, images + 1)]
        yield Refusal("batch-refused", sentence, several, [plain_geometry(case) | {"batch": 1}])
