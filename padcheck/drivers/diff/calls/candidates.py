"""The ways to write something like A in B's framework, each ready to be run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from padcheck.backends.call import Unsupported
from padcheck.core.case import Case
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array, Tensors
from padcheck.core.layout import batched, shape_in_layout
from padcheck.core.program import Recipe, program_of
from padcheck.drivers.diff.calls.images import Shape
from padcheck.drivers.diff.calls.meanings import place_of_op, with_step
from padcheck.drivers.diff.calls.pasted import CallSide, read_on, with_weights_of
from padcheck.drivers.diff.calls.rounding import Run
from padcheck.drivers.port.candidates import AS_WRITTEN, candidates, in_usual_layout, spell_recipe
from padcheck.engine.workers.session import Session
from padcheck.ops.registry import op_of


class Candidate(NamedTuple):
    code: str
    side: CallSide
    layout: str = ""
    """In which it takes x, if it is no single call, whose framework would settle that."""
    step: str = ""
    """The op that it stands for, if that is only one of A's steps."""
    sized_by: str = ""
    """If it is a resize: "size" or "scale"."""
    in_place_of: str = ""
    """The other of those two, if that is what the sides give."""

    @property
    def is_awkward(self) -> bool:
        """Whether it can't simply be pasted in B's place."""
        return bool(self.layout or self.in_place_of)


def candidates_for(a: Run, b: Run, session: Session) -> Iterator[Candidate]:
    """Those that can be pasted in B's place come first."""
    cases = [case for case in (a.side.case, b.side.case) if case]
    # A function's measurements can't tell a size from a scale, and a call says which it gives.
    cases.sort(key=lambda case: case.call is None)
    wanted, awkward = next(filter(None, (_sized_by(case.chain) for case in cases)), ""), []
    for each in _all_candidates(a, b, session):
        if each.sized_by not in ("", wanted):
            each = each._replace(in_place_of=wanted)
        if each.is_awkward:
            awkward.append(each)
        else:
            yield each
    yield from awkward


def _sized_by(steps: Iterable[Case]) -> str:
    settings = (step.field_values() for step in steps)
    return next(("scale" if own["scale"] else "size" for own in settings if "scale" in own), "")


def _all_candidates(a: Run, b: Run, session: Session) -> Iterator[Candidate]:
    """What means the same as A comes first, and then other settings of A's op and of B's."""
    ours, theirs, layout = a.side.case, b.side.case, b.side.layout
    if ours and ours.call and ours.call.framework == session.backend.framework:
        yield Candidate(ours.call.text, CallSide(ours, session, a.side.dtype))

    def ways(case: Case, exact: bool, size: Shape) -> Iterator[Candidate]:
        case = in_usual_layout(_in_layout(case, layout), session.backend)
        spelled = partial(_spelled, session=session, dtype=a.side.dtype, layout=layout)
        for recipe in candidates(case) if exact else ():
            yield from spelled(case, recipe)
        for other in op_of(case).lookalikes(case, size) if len(size) == case.rank else ():
            yield from spelled(other, Recipe(AS_WRITTEN, program_of(other)))

    if ours:
        yield from ways(ours, True, a.y.shape[2:])
    if ours and ours.is_chain and (index := place_of_op(ours)) is not None:
        step = ours.chain[index]
        for each in ways(step, True, step.y_shape[2:]):
            yield each._replace(side=StepSide(each.side, ours, index), step=step.op)
    if theirs:
        yield from ways(theirs, False, a.y.shape[2:])


def _in_layout(case: Case, layout: str) -> Case:
    whole = batched(layout)
    return case.changed(shape=shape_in_layout(case.x_shape, whole), layout=whole).read_from(None)


class StepSide(CallSide):
    """One step runs on a framework. The others only copy cells, so the reference does those."""

    def __init__(self, step: CallSide, like: Case, index: int) -> None:
        super().__init__(with_step(like, index, step.case), step.session, step.dtype)
        self.step, self.index = step, index

    @property
    def works_in_bytes(self) -> bool:
        return self.step.works_in_bytes

    def run(self, x: Array) -> Array:
        for index, step in enumerate(self.case.chain):
            x = self.step.run(x) if index == self.index else step.layer().forward(Tensors(x))
            x = x.astype(np.float32)
        return x


def _spelled(
    case: Case, recipe: Recipe, session: Session, dtype: str, layout: str
) -> Iterator[Candidate]:
    """As one call that could be pasted, where it is one. That very text is then what runs."""
    backend = session.backend
    spell = partial(spell_recipe, backend, case, recipe)
    try:
        call = spell(_hollow(case))
    except Unsupported:
        return
    code = backend.snippet(call).code
    for text in (code, *_for_one_image(recipe, session)):
        with suppress(BadInput):
            read = with_weights_of(case, read_on(text, case.x_shape, layout, {}))
            side = CallSide(read, session, dtype)
            yield Candidate(text.removeprefix("y = "), side, sized_by=_sized_by(read.chain))
            return
    side, steps = CallSide(case, session, dtype, spell), [step.case for step in recipe.program]
    yield Candidate(code, side, call.form.layout(case.rank), sized_by=_sized_by(steps))


def _for_one_image(recipe: Recipe, session: Session) -> Iterator[str]:
    """The libraries that take one image at a time are otherwise spelled with a loop."""
    case, *others = [step.case for step in recipe.program]
    if not others and not case.w_shape and not case.is_port_step:
        shape = shape_in_layout((1, 1, *case.x_shape[2:]), case.layout)
        with suppress(Unsupported, ValueError):
            plane = case.changed(shape=shape)
            code = session.backend.spell_case(plane, _hollow(plane)).code
            if "x[0, 0]" in code:
                yield code.partition("\n")[0].replace("x[0, 0]", "x")


def _hollow(case: Case) -> Tensors:
    return case.tensors_with(np.broadcast_to(np.float32(0), case.x_shape))
