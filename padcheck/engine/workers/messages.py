"""Calls as a worker's requests, and its replies as outcomes. process.py has the protocol."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from padcheck.backends.call import Call
from padcheck.core.low_types import Precision
from padcheck.core.outcome import Outcome
from padcheck.core.text import one_line

Reply = tuple[dict[str, Any], bytes]
_FLOAT32 = np.dtype(np.float32)
_SHORT_REQUEST = 2**17
"""Bytes. Each copy of a longer one would be in fresh memory, which is slow to touch."""


def request_for(calls: Sequence[Call], fused: bool) -> tuple[dict[str, Any], bytes]:
    """For as many of the calls as make a short request, and at least for the first."""
    described, payload, offset = [], [], 0
    for call in calls:
        if offset > _SHORT_REQUEST:
            break
        arrays = []
        for name, array in call.arrays.items():
            arrays.append((name, array.dtype.char, array.shape, offset))
            payload.append(array.tobytes())
            offset += array.nbytes
        described.append({"code": call.code, "fused": fused, "arrays": arrays})
    return {"calls": described}, b"".join(payload)


def refusal_in(reply: dict[str, Any]) -> Outcome | None:
    if "outputs" in reply:
        return None
    if "unsupported" in reply:
        reason = one_line(reply["unsupported"]) or "it raises NotImplementedError"
        return Outcome("unsupported", message=reason, obstacle="declined")
    return Outcome("error", message=one_line(reply["error"]), traceback=reply.get("traceback", ""))


def remarked(outcome: Outcome, call: Call) -> Outcome:
    return outcome._replace(remarks=(call.remark,)) if call.remark else outcome


def outputs_in(reply: Reply, calls: Sequence[Call], precision: Precision) -> list[Outcome]:
    message, payload = reply
    outcomes, offset = [], 0
    for call, (shape, has_values) in zip(calls, message["outputs"], strict=True):
        remarks = (call.remark,) if call.remark else ()
        if has_values:
            values = call.result(np.ndarray(shape, _FLOAT32, payload, offset))
            outcome = Outcome("output", values.shape, values, remarks=remarks, precision=precision)
            if call.held_in:
                outcome = outcome.held_in(call.held_in)
            offset += 4 * prod(shape)
        else:
            # An array of no bytes, so that the shape is rearranged as values would be.
            hollow = np.empty([max(length or 0, 0) for length in shape], np.dtype([]))
            outcome = Outcome("output", call.result(hollow).shape, remarks=remarks)
        outcomes.append(outcome)
    return outcomes
