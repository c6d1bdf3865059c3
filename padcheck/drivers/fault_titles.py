"""A fault's title, as its framework's maintainers would write an issue's."""

from __future__ import annotations

import re
from collections.abc import Sequence

from padcheck.core.faults import Sighting
from padcheck.core.text import listed
from padcheck.ops.titles import title_of

MOST_NAMES = 4
LONGEST_QUOTE = 100
_UNEXPLAINED = {
    "value": "some values are wrong",
    "shape": "the output has the wrong shape",
    "error": "a valid call is refused",
    "crash": "the process crashes",
    "timeout": "the call hangs or is very slow",
}


def fault_title(sightings: Sequence[Sighting]) -> str:
    """The first sighting is the clearest."""
    dtype = sightings[0].each.case.dtype
    in_type = "" if dtype == "float32" else f" in {dtype}"
    return f"{_subject(sightings)}{in_type}: {_what_is_wrong(sightings[0])}"


def _subject(sightings: Sequence[Sighting]) -> str:
    forward = [each for each in sightings if not each.case.grad]
    names = list(dict.fromkeys(each.origin.op_name for each in forward or sightings))
    # An op that is made of two, such as an unpool, usually only passes on the first one's fault.
    ops = listed([name for name in names if " then " not in name] or names, MOST_NAMES)
    if forward:
        return ops
    gradients = {each.case.grad for each in sightings}
    if len(gradients) > 1:
        return f"Gradients of {ops}"
    return f"Weight gradient of {ops}" if gradients == {"weights"} else f"Gradient of {ops}"


def _what_is_wrong(sighting: Sighting) -> str:
    result, op = sighting.result, sighting.case.op
    if title_of(sighting.cause, op):
        together = ", and ".join(title_of(cause, op) or cause for cause in result.causes)
        title = "; or ".join([together, *(title_of(c, op) or c for c in result.other_causes)])
        return f"{title}, by a crash" if result.verdict == "crash" else title
    if result.gist:
        return result.gist
    symptom = _UNEXPLAINED[result.verdict]
    if result.verdict == "crash" and (how := re.search(r"\(.*?\)", result.comparison.message)):
        return f"{symptom} {how[0]}"
    if not (said := result.said):
        return symptom
    return f'{symptom} with "{said[:LONGEST_QUOTE]}{"…" if len(said) > LONGEST_QUOTE else ""}"'
