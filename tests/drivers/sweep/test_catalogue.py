"""The default sweep finds each cause of the catalogue when it is planted in a kernel.

To keep that quick, each sweep covers only the stretch of the default space where the cause first shows.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml
from helpers import ROOT
from switching import findings_in, session_for

from padcheck.core.outcome import Outcome
from padcheck.core.ranges import Ranges
from padcheck.core.reading import Reading
from padcheck.core.verdict import judge
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.ops.registry import build_case, op_of

PLANTED = Path(__file__).with_name("planted.py")
SECTIONS = yaml.safe_load((ROOT / "scripts/cause_examples.yaml").read_bytes())
EXAMPLES = {
    cause: build_case(keys)
    for causes in SECTIONS.values()
    for cause, (_, keys) in causes.items()
    if "call" not in keys
}
# The default space holds no key that a kernel must ask for, so that baselines of it still hold.
OP_OF = {
    cause: made.op
    for cause, made in EXAMPLES.items()
    if not any(getattr(made, key) for key in made.opt_ins)
}
del OP_OF["fixed-point-step"]  # It takes an axis of hundreds of cells, as only the layers have.
STRETCH = 40


@cache
def default_space(op, dtype):
    return Space(Ranges(op=(op,), dtype=dtype))


@cache
def case_at(space, part, index):
    (case,) = space.cases(Chunk(part, index, index + 1))
    return case


def shows(cause, case):
    if cause.endswith("-refused"):
        return (
            case.has_output
            and bool(case.grad) == bool(EXAMPLES[cause].grad)
            and cause in [each.cause for each in op_of(case).refusals(case)]
        )
    if not case.has_layer:
        return False
    rules = [each.rule for each in op_of(case).causes if each.id == cause]
    variant = next((variant for rule in rules for variant in rule(case, case.layer())), None)
    data = case.tensors()
    theirs = variant and Reading((cause,), *variant).answer(case, data)
    if not theirs or (theirs.undefined.all() and case.has_output):
        return False
    return (
        judge(case.answer(data), Outcome.of(np.where(theirs.undefined, 1, theirs.values))) != "ok"
    )


def first_stretch(cause, space):
    for chunk in space.chunks(STRETCH):
        for index in range(chunk.start, chunk.stop):
            if shows(cause, case_at(space, chunk.stream, index)):
                stream = space.streams[chunk.stream]
                start = index - index % stream.twins  # A sweep checks whole rows.
                stop = min(start + STRETCH * stream.twins, stream.length)
                return Chunk(chunk.stream, start, stop)
    raise AssertionError(f"no case of the default space shows {cause}")


@pytest.fixture(scope="module")
def planted():
    with session_for(PLANTED, "with_same_unclamped") as session:
        yield session


@pytest.mark.parametrize("cause", OP_OF)
def test_the_cause_is_caught(planted, cause):
    space = default_space(OP_OF[cause], EXAMPLES[cause].dtype)
    function = f"with_{cause.replace('-', '_')}"
    with np.errstate(all="ignore"):
        stretch = first_stretch(cause, space)

    def causes(chunk):
        findings = findings_in(planted, function, space.ranges, [chunk], shrinks=False)
        return [finding.cause for finding in findings]

    # The first row is mostly enough. Where other causes fit it too, its neighbours decide.
    assert cause in causes(stretch._replace(stop=stretch.start + 1)) or cause in causes(stretch)
