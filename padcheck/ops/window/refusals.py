"""Causes of refusals.

A refusal has no values to reproduce, so the evidence is a pattern: the backend refuses other cases
that have the trait, and accepts the nearest ones that don't.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from padcheck.core.case import Case
from padcheck.core.cause import cells
from padcheck.core.windows import same_total
from padcheck.engine.diagnosis.probes import Ask, sibling
from padcheck.ops import build_case
from padcheck.ops.conv.case import Convolution, ConvTransposeCase
from padcheck.ops.pad.case import PadCase
from padcheck.ops.pool.case import Pooling, PoolUnpoolCase
from padcheck.ops.resize.case import ResizeCase
from padcheck.ops.unpool.causes import describe_guess, guessed_size
from padcheck.ops.window.case import Windowed
from padcheck.ops.window.same_causes import size_without_negative_padding

Changes = dict[str, Any]
"""Arguments of `sibling`."""


class Refusal(NamedTuple):
    cause: str
    sentence: str
    refused: Sequence[Changes | Case]
    accepted: Sequence[Changes | Case]

    def holds(self, case: Case, ask: Ask, refusing: str = "error") -> bool:
        def statuses(changes: Sequence[Changes | Case]) -> set[str]:
            others = (c if isinstance(c, Case) else sibling(case, **c) for c in changes)
            siblings = filter(None, others)
            outcomes = (ask(other, other.tensors()) for other in siblings if other.has_output)
            return {outcome.status for outcome in outcomes if outcome.status != "unsupported"}

        return statuses(self.accepted) == {"output"} and statuses(self.refused) == {refusing}


def _longer(case: Windowed) -> Changes:
    """More cells on each axis, with the same remainder, so that the padding stays."""
    return {"size_in": [axis.size + axis.span * axis.stride for axis in case.axes]}


def _as_numbers(case: Windowed) -> Changes:
    return {"pad": [[axis.before, axis.after] for axis in case.axes], "ceil": None}


def _negative_padding(case: Windowed) -> Iterator[Refusal]:
    totals = [same_total(axis.size, axis.span, axis.stride) for axis in case.axes]
    if case.is_same and min(totals) < 0 and case.op != "conv_transpose":
        name = case.axis_names[totals.index(min(totals))]
        yield Refusal(
            "same-unclamped",
            f"total padding on {name} is {min(totals)} and isn't clamped, so the call is refused",
            refused=[_longer(case)],
            accepted=[{"size_in": size_without_negative_padding(case)}, _as_numbers(case)],
        )


def _dilation(case: Windowed) -> Iterator[Refusal]:
    if not case.is_dilated:
        return
    plain: Changes = {"dilation": 1, "output_padding": None}
    if case.is_same:
        sentence = f"same is refused with dilation {max(case.dilation)}, though each works alone"
        alone = [plain, _as_numbers(case), _longer(case) | {"pad": "valid"}]
        yield Refusal("same-dilated-refused", sentence, [_longer(case)], alone)
    refused = [_longer(case) | {"pad": pad, "output_padding": None} for pad in ("valid", 1)]
    sentence = f"dilation {max(case.dilation)} is refused, and the same call works without it"
    yield Refusal("dilation-refused", sentence, refused, [plain])


def _wide_padding(case: Windowed) -> Iterator[Refusal]:
    if not isinstance(case, Pooling):
        return
    for axis, name in zip(case.axes, case.axis_names, strict=True):
        if (widest := max(axis.before, axis.after)) >= axis.filter:
            pad = [[min(a.before, a.filter - 1), min(a.after, a.filter - 1)] for a in case.axes]
            sentence = (
                f"padding of {widest} on {name} is refused, since the filter is only {axis.filter}"
            )
            narrow = _longer(case) | {"pad": pad}
            yield Refusal("wide-padding-refused", sentence, [_longer(case)], [narrow])
            return


def _short_input(case: Windowed) -> Iterator[Refusal]:
    for axis, name in zip(case.axes, case.axis_names, strict=True):
        if axis.size < axis.span and case.op != "conv_transpose":
            sentence = (
                f"{name} has {axis.size} and the window spans {axis.span}, and that is refused"
            )
            shortest = {"size_in": [1 if a.size < a.span else a.size + a.stride for a in case.axes]}
            enough = {"size_in": [max(a.size, a.span) for a in case.axes]}
            sentence += " though padding or ceil makes it fit"
            yield Refusal("short-input-refused", sentence, [{}, shortest], [enough, _longer(case)])
            return


def _unpool_size(case: Windowed) -> Iterator[Refusal]:
    if isinstance(case, PoolUnpoolCase) and (guess := describe_guess(case, case.axes)):
        effect = "refuses the size that it is told" if case.pass_size else "an index falls outside"
        # Only a longer input is sure to have a guess of at least one cell.
        fitting = {"size_in": [guessed_size(axis) + axis.span * axis.stride for axis in case.axes]}
        yield Refusal("unpool-size-guessed", f"{guess}, and {effect}", [_longer(case)], [fitting])


def _plain(case: Windowed, pad: int = 0) -> Changes:
    """A size that whole windows fill, and even padding: nothing else to take offence at."""
    size = [axis.span + 4 * axis.stride - 2 * pad for axis in case.axes]
    return {"size_in": size, "pad": pad, "ceil": None, "output_padding": None}


def _same_with_ceil(case: Windowed) -> Iterator[Refusal]:
    if isinstance(case, Pooling) and case.is_same and case.ceil:
        sentence = "same is refused with ceil, though each works alone"
        both = _plain(case) | {"pad": case.pad, "ceil": True}
        alone = [both | {"ceil": None}, both | {"pad": 0}]
        yield Refusal("same-with-ceil-refused", sentence, [both], alone)


def _padding(case: Windowed) -> Iterator[Refusal]:
    # Where a pool's padding of 1 is wide, a refusal would only restate wide-padding-refused.
    if not case.is_padded or (isinstance(case, Pooling) and min(case.filter) == 1):
        return
    sentence = "padding is refused, and the same call works without it"
    yield Refusal("padding-refused", sentence, [_plain(case, 1)], [_plain(case)])
    for name, (before, after) in zip(
        case.axis_names, () if case.is_same else case.pairs, strict=False
    ):
        if before != after:
            sentence = f"padding of {[before, after]} on {name} is refused, and even padding works"
            uneven = [_plain(case) | {"pad": [pair] * case.rank} for pair in ([1, 0], [0, 1])]
            yield Refusal("uneven-padding-refused", sentence, uneven, [_plain(case, 1)])
            return


def _output_padding(case: Windowed) -> Iterator[Refusal]:
    if not isinstance(case, ConvTransposeCase):
        return
    for name, extra, stride in zip(case.axis_names, case.output_padding, case.stride, strict=True):
        if extra >= stride:
            sentence = (
                f"output_padding of {extra} on {name} is refused: it is below the dilation, but "
                f"not below the stride of {stride}"
            )
            kept = _plain(case) | {"output_padding": list(case.output_padding)}
            yield Refusal("output-padding-refused", sentence, [kept], [_plain(case)])
            return


def _groups(case: Windowed) -> Iterator[Refusal]:
    if isinstance(case, Convolution) and case.groups > 1:
        sentence = (
            f"{case.groups} groups from {case.x_shape[1]} channels to {case.out_channels} are "
            "refused, and the same call works with one group"
        )
        ungrouped = _plain(case) | {"groups": None, "weights": None}
        yield Refusal("groups-refused", sentence, [_plain(case)], [ungrouped])


def _batch(case: Windowed) -> Iterator[Refusal]:
    if (images := case.x_shape[0]) > 1:
        sentence = f"a batch of {images} is refused, and the same call works on one image"
        several = [_plain(case) | {"batch": count} for count in (images, images + 1)]
        yield Refusal("batch-refused", sentence, several, [_plain(case) | {"batch": 1}])


def _three_axes(case: Case) -> Iterator[Refusal]:
    if case.rank < 3:
        return
    if isinstance(case, Windowed):
        keys: Changes = {"filter": 2, "stride": 2}
    elif isinstance(case, PadCase):
        keys = {"pad": 1, "mode": case.mode}
    else:
        keys = {"size": 1}
    keys |= {"op": case.op, "grad": case.grad} if case.grad else {"op": case.op}
    volume, image = (
        build_case(keys | {"shape": [4] * len(axes), "layout": axes}) for axes in ("DHW", "HW")
    )
    sentence = "even the plainest 3-D case is refused, and its 2-D form works"
    yield Refusal("3d-refused", sentence, [volume], [image])


def _padding_wider_than_input(case: PadCase) -> Iterator[Refusal]:
    widest = [max(pair) for pair in case.pad]
    for name, size, width in zip(case.axis_names, case.x_shape[2:], widest, strict=True):
        if width >= size:
            sentence = (
                f"{case.mode} padding of {width} on {name} is refused, since the input has only "
                f"{cells(size)} there"
            )
            roomy = [max(n, w + 1) for n, w in zip(case.x_shape[2:], widest, strict=True)]
            wider = {"pad": [[before + 1, after + 1] for before, after in case.pad]}
            yield Refusal("wide-padding-refused", sentence, [{}, wider], [{"size_in": roomy}])
            return


def _cubic(case: ResizeCase) -> Iterator[Refusal]:
    if case.method == "cubic":
        sentence = f"cubic is refused on {case.rank}-D data, and the same call works with linear"
        larger = {"size_in": [size + 4 for size in case.x_shape[2:]]}
        yield Refusal("cubic-refused", sentence, [{}, larger], [{"method": "linear"}])


_TRAITS: tuple[Callable[[Windowed], Iterator[Refusal]], ...] = (
    _negative_padding,
    _dilation,
    _wide_padding,
    _short_input,
    _unpool_size,
    _same_with_ceil,
    _padding,
    _output_padding,
    _groups,
    _batch,
)
REFUSAL_CAUSES = (
    "same-dilated-refused",
    "dilation-refused",
    "wide-padding-refused",
    "short-input-refused",
    "same-with-ceil-refused",
    "padding-refused",
    "uneven-padding-refused",
    "output-padding-refused",
    "groups-refused",
    "batch-refused",
    "3d-refused",
    "cubic-refused",
)
"""The ids that name only refusals."""


def refusals(case: Case) -> list[Refusal]:
    """The causes that could explain a refusal of this case. `holds` tests each."""
    if isinstance(case, PadCase):
        return [*_padding_wider_than_input(case), *_three_axes(case)]
    if isinstance(case, ResizeCase):
        return list(_cubic(case))
    if isinstance(case, Windowed):
        return [refusal for trait in (*_TRAITS, _three_axes) for refusal in trait(case)]
    return list(_three_axes(case))
