"""What ONNX's operator specification says about each cause. It binds every ONNX-fed backend."""

from __future__ import annotations

from typing import Literal

from padcheck.core.diagnosis import Claim

_OPERATORS = {
    "conv": "Conv",
    "conv_transpose": "ConvTranspose",
    "max_pool": "MaxPool",
    "avg_pool": "AveragePool",
    "lp_pool": "LpPool",
    "pool_unpool": "MaxUnpool",
    "crop_and_resize": "Resize",
    "resize": "Resize",
    "pad": "Pad",
}
_POOLS = ("max_pool", "avg_pool", "lp_pool")
_CONVS = ("conv", "conv_transpose")
_WINDOWED = (*_CONVS, *_POOLS)


def _claims(
    causes: str, kind: Literal["bug", "convention", "unspecified"], says: str, *ops: str
) -> list[Claim]:
    page = "https://onnx.ai/onnx/operators/onnx__{}.html"
    return [
        Claim(cause, kind, says, page.format(_OPERATORS[op]), (op,))
        for cause in causes.split()
        for op in ops
    ]


_BEFORE_11 = [
    *_claims(
        "coordinate-rule nearest-rule edge-weights scale-recomputed",
        "unspecified",
        "Before opset 11, nothing says where a resize samples.",
        "resize",
    ),
    *_claims(
        "same-wrong-side",
        "unspecified",
        "Before opset 11, the equations for output_shape and the text of auto_pad put the odd "
        "cell at opposite ends.",
        "conv_transpose",
    ),
]


def onnx_claims(opset: int) -> list[Claim]:
    outside = "ceil-keeps-outside-window"
    if opset >= 22:
        last_window = _claims(
            outside,
            "bug",
            "A window that would start in the end padding is ignored.",
            "max_pool",
            "avg_pool",
        )
    else:
        last_window = _claims(
            outside, "convention", "Before opset 22, ceil_mode only rounds the size up.", *_POOLS
        )
    return [
        *last_window,
        *(_BEFORE_11 if opset < 11 else []),
        *_claims(
            "same-unclamped",
            "unspecified",
            "The formula for SAME's padding has no clamp at 0, and nothing says what less than "
            "none means.",
            *_POOLS,
        ),
        *_claims(
            "same-unclamped", "bug", "SAME pads the input; nothing lets it skip cells.", "conv"
        ),
        *_claims(
            "same-wrong-side",
            "bug",
            "SAME_UPPER pads the odd cell at the end, and SAME_LOWER at the start.",
            *_WINDOWED,
        ),
        *_claims(
            "same-ignores-dilation same-dilated-refused",
            "bug",
            "SAME fixes the output's size from the input's size and the stride, whatever the "
            "dilation.",
            *_WINDOWED,
        ),
        *_claims(
            "same-skips-padding",
            "bug",
            "SAME's padding is split between the two ends, equally or nearly so.",
            *_WINDOWED,
        ),
        *_claims(
            "same-rounds-down ceil-applied-to-same same-with-ceil-refused",
            "bug",
            "SAME gives ceil(input size / stride) cells, with or without ceil_mode.",
            *_POOLS,
        ),
        *_claims(
            "dilation-ignored", "bug", "dilations spaces out the cells of a window.", *_WINDOWED
        ),
        *_claims(
            "pads-swapped pads-read-in-pairs pads-made-even uneven-padding-refused padding-refused",
            "bug",
            "pads lists each axis's start and then each axis's end, and each may be 0 or more.",
            *_WINDOWED,
            "pool_unpool",
        ),
        *_claims(
            "transposed-same-short transposed-same-trimmed",
            "bug",
            "SAME gives input size × stride cells.",
            "conv_transpose",
        ),
        *_claims(
            "size-ignored size-refused",
            "bug",
            "output_shape sets the output's size, and the pads follow from it.",
            "conv_transpose",
        ),
        *_claims(
            "first-axis-skipped", "bug", "scales and sizes have an entry for every axis.", "resize"
        ),
        *_claims(
            "aspect-ignored size-rounding-rule",
            "bug",
            "keep_aspect_ratio_policy scales all of its axes alike, and rounds halves up.",
            "resize",
        ),
        *_claims(
            "size-truncated size-at-least-one ceil-ignored ceil-forced last-window-dropped",
            "bug",
            "The output's size is rounded down, or up with ceil_mode.",
            *_POOLS,
        ),
        *_claims(
            "padding-window-dropped",
            "unspecified",
            "The formula keeps this window. From opset 22 a note after ceil_mode's formula drops "
            "it, and may or may not hold without ceil_mode.",
            *_POOLS,
        ),
        *_claims(
            "short-input-refused", "bug", "The formula for the size gives a window here.", *_POOLS
        ),
        *_claims("wide-padding-refused", "bug", "pads may take any value from 0 up.", *_POOLS),
        *_claims("max-pads-with-zero", "bug", "The maximum leaves padding out.", "max_pool"),
        *_claims(
            "divisor-counts-padding divisor-skips-padding",
            "bug",
            "count_include_pad decides whether padding counts.",
            "avg_pool",
        ),
        *_claims(
            "divisor-counts-overhang",
            "unspecified",
            "Nothing says whether ceil_mode's overhang is padding.",
            "avg_pool",
        ),
        *_claims(
            "lp-of-mean lp-scales-partial-windows",
            "bug",
            "The result is the Lp norm of the window's values.",
            "lp_pool",
        ),
        *_claims(
            "unpool-axes-swapped",
            "bug",
            "kernel_shape and strides give one number for each axis, in order.",
            "pool_unpool",
        ),
        *_claims(
            "unpool-size-guessed",
            "convention",
            "Without output_shape the size is ambiguous, and is worked out from the attributes.",
            "pool_unpool",
        ),
        *_claims(
            "coordinate-rule nearest-rule cubic-kernel edge-weights antialias-differs",
            "bug",
            "An attribute chooses this rule.",
            "resize",
        ),
        *_claims("bias-of-first-group", "bug", "B has one value per output channel.", *_CONVS),
        *_claims(
            "output-padding-refused",
            "unspecified",
            "output_padding must be below the stride or the dilation; it isn't clear whether "
            "one is enough.",
            "conv_transpose",
        ),
        *_claims(
            "negative-pad-refused negative-pad-ignored",
            "bug",
            "A negative number in pads removes cells.",
            "pad",
        ),
        *_claims("groups-refused", "bug", "group splits both sides' channels.", *_CONVS),
        *_claims("cubic-refused", "bug", "cubic is defined for any number of axes.", "resize"),
        *_claims(
            "scale-recomputed",
            "unspecified",
            "The formulas define scale as the ratio of lengths, but allow a fractional length.",
            "resize",
        ),
        *_claims(
            "box-ignored-at-same-size",
            "bug",
            "tf_crop_and_resize spreads the samples over roi, whatever their number.",
            "crop_and_resize",
        ),
    ]
