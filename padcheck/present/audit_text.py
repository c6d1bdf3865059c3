"""What every report says about an audited model."""

from __future__ import annotations

from padcheck.core.audited import Audited, Stop
from padcheck.core.run import Run
from padcheck.core.text import counted, printable, shape_text
from padcheck.present.text import spans_text

SHOWN_INPUTS = 4
"""A model that was exported without weights has an input for each of them."""


def model_text(about: Audited) -> str:
    shapes = [f"{name} {shape_text(shape)}" for name, shape in about.shapes.items()]
    inputs = ", ".join(shapes[:SHOWN_INPUTS])
    if more := shapes[SHOWN_INPUTS:]:
        inputs += f" and {counted(len(more), 'more input')}"
    return printable(f"{about.model}, with {inputs or 'no inputs'}.")


def layers_text(run: Run, about: Audited) -> str:
    on_each = " on every named backend" if sum(each.named for each in run.backends) > 1 else ""
    return f"{counted(about.layers, 'window layer')}, {run.layers_compared:,} compared{on_each}"


def stops_text(about: Audited) -> str:
    """A clause. Empty if the model runs at every size."""
    where = ["its input size"] if any(stop.at_own_size for stop in about.stops) else []
    if about.sizes and (count := sum(len(stop.sizes) for stop in about.stops)):
        where.append(f"{count:,} of the {counted(len(about.sizes), 'size')}")
    known = "" if any(stop.fails for stop in about.stops) else " (known)"
    return f"the model can't run at {', or at '.join(where)}{known}" if where else ""


def stop_text(stop: Stop) -> str:
    where = ["at its input size"] if stop.at_own_size else []
    reason = stop.reason
    if stop.sizes:
        where.append(f"at {'size' if len(stop.sizes) == 1 else 'sizes'} {spans_text(stop.sizes)}")
    if len(stop.sizes) + stop.at_own_size > 1:
        reason = f"at {'its input size' if stop.at_own_size else stop.sizes[0]}, {reason}"
    standing = f" ({': '.join(filter(None, stop.standing))})" if stop.standing else ""
    return printable(f"The model stops at {stop.node} {' and '.join(where)}: {reason}{standing}.")
