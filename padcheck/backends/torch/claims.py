"""What PyTorch's documentation says about each cause."""

from __future__ import annotations

from padcheck.backends.claims import claims
from padcheck.backends.resizing import fixed_resize_rules
from padcheck.core.case import Case
from padcheck.core.diagnosis import Claim

_DOCS = "https://docs.pytorch.org/docs/stable/generated/torch.nn"
_INTERPOLATE = f"{_DOCS}.functional.interpolate.html"


def torch_claims(case: Case) -> list[Claim]:
    def page(layer: str) -> str:
        """A function's own page only points to its layer's."""
        return f"{_DOCS}.{layer}{case.rank}d.html"

    return [
        Claim(
            "unpool-size-guessed",
            "convention",
            "Without output_size, the size is (n - 1) × stride - 2 × padding + kernel_size.",
            page("MaxUnpool"),
        ),
        Claim(
            "lp-without-abs",
            "convention",
            "Its formula sums x to the power p, with no absolute value.",
            page("LPPool"),
        ),
        Claim(
            "lp-scales-partial-windows",
            "bug",
            "The result is the root of the sum of the window's powers, and for p = 1 their sum.",
            page("LPPool"),
        ),
        *claims(
            "short-input-refused",
            "bug",
            "Its formula gives an output here, with the padding and ceil_mode counted.",
            page("AvgPool"),
            "avg_pool",
        ),
        *claims(
            "short-input-refused",
            "bug",
            "With ceil_mode, a window that starts in the input may overrun it.",
            page("LPPool"),
            "lp_pool",
        ),
        Claim(
            "corners-shifted",
            "bug",
            "With align_corners, the centres of the corner pixels coincide.",
            _INTERPOLATE,
        ),
        Claim(
            "first-row-repeated",
            "bug",
            "The output's corners are aligned with the input's, so its rows span the whole height.",
            _INTERPOLATE,
        ),
        *claims(
            "divisor-counts-padding",
            "bug",
            "Padding counts in the mean only with count_include_pad.",
            page("AvgPool"),
            "avg_pool",
        ),
        Claim("max-pads-with-edge", "bug", "It pads with negative infinity.", page("MaxPool")),
        Claim(
            "weights-shuffled",
            "bug",
            "Its weights have the shape (in_channels, out_channels / groups, *kernel_size).",
            page("ConvTranspose"),
        ),
        *fixed_resize_rules(_INTERPOLATE),
    ]
