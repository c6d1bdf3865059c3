"""What ONNX's operator specification says about each cause. It binds every ONNX-fed backend."""

from __future__ import annotations

from functools import cache

from padcheck.backends.claims import CONVS, POOLS, WINDOWED
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim
from padcheck.core.verdict import Kind

LACKING = "The specification allows it, and the runtime says that it doesn't support it."
_OPERATORS = {
    "conv": "Conv",
    "conv_transpose": "ConvTranspose",
    "max_pool": "MaxPool",
    "avg_pool": "AveragePool",
    "lp_pool": "LpPool",
    "pool_unpool": "MaxPool",
    "crop_and_resize": "Resize",
    "resize": "Resize",
    "pad": "Pad",
}


def spec_claims(causes: str, kind: Kind, says: str, *ops: str) -> list[Claim]:
    def page(cause: str, op: str) -> str:
        operator = "MaxUnpool" if cause.startswith("unpool-") else _OPERATORS[op]
        return f"https://onnx.ai/onnx/operators/onnx__{operator}.html"

    return [
        Claim(cause, kind, says, page(cause, op), (op,)) for cause in causes.split() for op in ops
    ]


_BEFORE_11 = [
    *spec_claims(
        "coordinate-rule nearest-rule edge-weights scale-recomputed",
        "unspecified",
        "Before opset 11, nothing says where a resize samples.",
        "resize",
    ),
    *spec_claims(
        "same-wrong-side",
        "unspecified",
        "Before opset 11, the equations for output_shape and the text of auto_pad put the odd "
        "cell at opposite ends.",
        "conv_transpose",
    ),
    *spec_claims(
        "transposed-same-short transposed-same-trimmed",
        "unspecified",
        "Before opset 11, SAME says only that the output's size matches the input's.",
        "conv_transpose",
    ),
]


_WINDOW_IN_PADDING = spec_claims(
    "wide-padding-refused",
    "unspecified",
    "pads may take any value from 0 up, but nothing says what a window wholly in padding gives.",
    *POOLS,
)


_OF_QDQ_GRAPHS = spec_claims(
    "pads-with-integer-zero fill-not-quantised",
    "bug",
    "The op gets real numbers from DequantizeLinear, so what it pads with is a real number too.",
    *("conv", "max_pool", "avg_pool", "pad"),
)


def onnx_claims(case: Case, opset: int) -> list[Claim]:
    is_pool = case.op in POOLS
    if not case.has_output:
        # Only a pool has a formula for its size, which may come to 0.
        return _in_opset(opset) if is_pool else []
    answer = case.answer(case.tensors()) if is_pool else None
    has_open_cells = answer is not None and answer.undefined.any()
    return [*(_WINDOW_IN_PADDING if has_open_cells else []), *_in_opset(opset)]


def _last_window(opset: int) -> list[Claim]:
    outside = "ceil-keeps-outside-window"
    if opset < 22:
        says = "Before opset 22, ceil_mode only rounds the size up."
        return spec_claims(outside, "convention", says, *POOLS)
    ignored = "A window that would start in the end padding is ignored."
    left_open = "The other pools drop such a window from opset 22. LpPool's formula keeps it."
    return [
        *spec_claims(outside, "bug", ignored, "max_pool", "avg_pool", "pool_unpool"),
        *spec_claims(outside, "unspecified", left_open, "lp_pool"),
    ]


@cache
def _in_opset(opset: int) -> list[Claim]:
    return [
        *_last_window(opset),
        *_OF_QDQ_GRAPHS,
        *(_BEFORE_11 if opset < 11 else []),
        *spec_claims(
            "same-unclamped",
            "unspecified",
            "The formula for SAME's padding has no clamp at 0, and nothing says what less than "
            "none means.",
            *POOLS,
        ),
        *spec_claims(
            "same-unclamped", "bug", "SAME pads the input; nothing lets it skip cells.", "conv"
        ),
        *spec_claims(
            "same-wrong-side",
            "bug",
            "SAME_UPPER pads the odd cell at the end, and SAME_LOWER at the start.",
            *WINDOWED,
        ),
        *spec_claims(
            "same-ignores-dilation same-dilated-refused",
            "bug",
            "SAME pads both ends about equally, to a size that only the input's size and the "
            "stride decide, whatever the dilation.",
            *WINDOWED,
        ),
        *spec_claims(
            "same-skips-padding",
            "bug",
            "SAME's padding is split between the two ends, equally or nearly so.",
            *WINDOWED,
        ),
        *spec_claims(
            "same-rounds-down ceil-applied-to-same same-with-ceil-refused",
            "bug",
            "SAME gives ceil(input size / stride) cells, with or without ceil_mode.",
            *POOLS,
        ),
        *spec_claims(
            "same-rounds-down", "bug", "SAME gives ceil(input size / stride) cells.", "conv"
        ),
        *spec_claims(
            "padding-dropped ceil-repads stride-1-padding-lost pointwise-ignores-padding",
            "bug",
            "pads and auto_pad say how many cells go at each end of an axis.",
            *WINDOWED,
            "pool_unpool",
        ),
        *spec_claims(
            "size-from-first-axis",
            "bug",
            "Each axis is sized with its own kernel and stride.",
            *POOLS,
        ),
        *spec_claims(
            "dilation-ignored", "bug", "dilations spaces out the cells of a window.", *WINDOWED
        ),
        *spec_claims(
            "pads-swapped pads-read-in-pairs pads-made-even uneven-padding-refused padding-refused",
            "bug",
            "pads lists each axis's start and then each axis's end, and each may be 0 or more.",
            *WINDOWED,
            "pool_unpool",
        ),
        *spec_claims(
            "transposed-same-short transposed-same-trimmed",
            "bug",
            "SAME gives input size × stride cells.",
            "conv_transpose",
        ),
        *spec_claims(
            "size-ignored size-refused",
            "bug",
            "output_shape sets the output's size, and the pads follow from it.",
            "conv_transpose",
        ),
        *spec_claims(
            "first-axis-skipped", "bug", "scales and sizes have an entry for every axis.", "resize"
        ),
        *spec_claims(
            "aspect-ignored size-rounding-rule",
            "bug",
            "keep_aspect_ratio_policy scales all of its axes alike, and rounds halves up.",
            "resize",
        ),
        *spec_claims(
            "size-truncated size-at-least-one ceil-ignored ceil-forced last-window-dropped",
            "bug",
            "The output's size is rounded down, or up with ceil_mode.",
            *POOLS,
        ),
        *spec_claims(
            "ceil-counts-padding-twice",
            "bug",
            "The formula for the size counts each end's padding once.",
            *POOLS,
        ),
        *spec_claims(
            "pool-indices-misplaced",
            "bug",
            "An index is its maximum's place in the whole flattened input, without padding.",
            "pool_unpool",
        ),
        *spec_claims(
            "whole-sample-shifted whole-sample-lost first-column-only",
            "bug",
            "Each output is a weighted mean of the cells around the place that a formula gives.",
            "resize",
        ),
        *spec_claims(
            "padding-window-dropped",
            "unspecified",
            "The formula keeps this window. From opset 22 a note after ceil_mode's formula drops "
            "it, and may or may not hold without ceil_mode.",
            *POOLS,
        ),
        *spec_claims(
            "short-input-refused",
            "bug",
            "The formula for the size gives a window here.",
            *POOLS,
            "pool_unpool",
        ),
        *spec_claims("wide-padding-refused", "bug", "pads may take any value from 0 up.", *POOLS),
        *spec_claims(
            "max-pads-with-zero max-pads-with-lowest",
            "bug",
            "The maximum leaves padding out.",
            "max_pool",
        ),
        *spec_claims(
            "divisor-counts-padding divisor-skips-padding",
            "bug",
            "count_include_pad decides whether padding counts.",
            "avg_pool",
        ),
        *spec_claims(
            "divisor-counts-overhang",
            "unspecified",
            "Nothing says whether ceil_mode's overhang is padding.",
            "avg_pool",
        ),
        *spec_claims(
            "lp-of-mean lp-scales-partial-windows",
            "bug",
            "The result is the Lp norm of the window's values.",
            "lp_pool",
        ),
        *spec_claims(
            "unpool-axes-swapped",
            "bug",
            "kernel_shape and strides give one number for each axis, in order.",
            "pool_unpool",
        ),
        *spec_claims(
            "unpool-size-guessed",
            "convention",
            "Without output_shape the size is ambiguous, and is worked out from the attributes.",
            "pool_unpool",
        ),
        *spec_claims(
            "coordinate-rule nearest-rule cubic-kernel edge-weights antialias-differs",
            "bug",
            "An attribute chooses this rule.",
            "resize",
        ),
        *spec_claims("bias-of-first-group", "bug", "B has one value per output channel.", *CONVS),
        *spec_claims(
            "output-padding-refused",
            "unspecified",
            "output_padding must be below the stride or the dilation; it isn't clear whether "
            "one is enough.",
            "conv_transpose",
        ),
        *spec_claims(
            "negative-pad-refused negative-pad-ignored",
            "bug",
            "A negative number in pads removes cells.",
            "pad",
        ),
        *spec_claims("groups-refused", "bug", "group splits both sides' channels.", *CONVS),
        *spec_claims("cubic-refused", "bug", "cubic is defined for any number of axes.", "resize"),
        *spec_claims(
            "scale-recomputed",
            "unspecified",
            "The formulas define scale as the ratio of lengths, but allow a fractional length.",
            "resize",
        ),
        *spec_claims(
            "box-ignored-at-same-size",
            "bug",
            "tf_crop_and_resize spreads the samples over roi, whatever their number.",
            "crop_and_resize",
        ),
    ]
