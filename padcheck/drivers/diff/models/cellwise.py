"""What an activation or a norm lets a pad or a crop pass. Formats give these ops like names."""

from __future__ import annotations

import re

from padcheck.backends.flow import Flow
from padcheck.core.compound import Trim

CELLWISE = ("cellwise", "rectifier")
_OF_THE_WHOLE_IMAGE = re.compile(r"instance_?norm|group_?norm|mvn", re.IGNORECASE)
_KEEP_ZERO = re.compile(
    r"(leaky_?|p)?relu6?|[cgs]?elu|tanh|(hard_?)?swish|silu|mish|neg|abs", re.IGNORECASE
)
_CUT_OFF = re.compile(r"relu6?|clip|clamp(_min)?|hardtanh", re.IGNORECASE)


def reads_the_whole_image(flow: Flow) -> bool:
    """Such a norm gives other numbers once its input is padded or cropped."""
    return flow.role in CELLWISE and bool(_OF_THE_WHOLE_IMAGE.search(flow.op))


def commutes(trim: Trim, flow: Flow) -> bool:
    """Whether the trim may stand on either side of a cellwise op."""
    if trim.adds_cells and trim.mode == "constant":
        return trim.value == 0 and bool(_KEEP_ZERO.fullmatch(flow.op))
    return True


def cuts_off_below_zero(flow: Flow) -> bool:
    return flow.role == "rectifier" and bool(_CUT_OFF.fullmatch(flow.op))
