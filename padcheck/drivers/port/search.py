"""Finds a port by running candidates, simplest first, and judging them as a run would."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call, Unsupported
from padcheck.core.case import Case
from padcheck.core.layer import Answer, Tensors
from padcheck.core.probing import other_inputs, sibling, with_channels_last
from padcheck.core.program import Recipe, program_of
from padcheck.core.results import Port
from padcheck.core.verdict import judge
from padcheck.drivers.port.arrays import describe_arrays
from padcheck.drivers.port.finding import Failure, Found, Missing, Size
from padcheck.engine.workers.memory import allowance
from padcheck.engine.workers.session import Session
from padcheck.ops.registry import op_of

FARTHEST = 16
"""How many cells a neighbouring size may be from the case's."""


AS_WRITTEN = "is the native call"
ONE_OP_AT_A_TIME = "padcheck rewrites one op at a time, so give each step as a case of its own"


def candidates(case: Case) -> Iterator[Recipe]:
    """The ways to write a case, simplest first."""
    yield Recipe(AS_WRITTEN, program_of(case))
    if case.is_chain or case.dtype != "float32":
        return
    yield from op_of(case).ports(case)
    # Some kernels exist in only one layout.
    if moved := with_channels_last(case):
        yield Recipe(f"takes x and gives y as {moved.layout}", program_of(moved))
        for does, program in op_of(moved).ports(moved):
            yield Recipe(f"takes x and gives y as {moved.layout}, and {does}", program)


def spell_recipe(backend: Backend, case: Case, recipe: Recipe, data: Tensors) -> Call:
    """A pasted call that stands for several steps is still one call on its own framework."""
    if recipe.does == AS_WRITTEN:
        return backend.spell_case(case, data)
    return backend.exporting(case, backend.spell_program(recipe.program, data))


def port_for(case: Case, session: Session, neighbours: int = 2) -> Port:
    """Runs the port on at most `neighbours` other input sizes."""
    found = find_port(case, session, neighbours)
    return Port(found.snippet.code if isinstance(found, Found) else None, found.note)


def find_port(case: Case, session: Session, neighbours: int) -> Found | Missing:
    if session.backend.no_ports:
        return Missing(session.backend.no_ports)
    if case.dtype != "float32":
        return Missing(f"padcheck writes ports only in float32, and this case is in {case.dtype}")
    if not case.has_output:
        return Missing("the case has no output, so there is no answer to give")
    if not session.backend.facts:
        session.start()
    search = _Search(case, session)
    if search.own.undefined.all():
        return Missing("nothing defines any cell of the output, so no code could be checked")
    with session.as_for(case):
        found = search.run(neighbours)
    if case.is_chain and isinstance(found, Missing):
        return found._replace(reason=ONE_OP_AT_A_TIME)
    return found


@dataclass
class _Search:
    case: Case
    session: Session
    failures: list[Failure] = field(default_factory=list)

    @property
    def backend(self) -> Backend:
        return self.session.backend

    @cached_property
    def own(self) -> Answer:
        return _answer(self.case, self.case.tensors())

    @cached_property
    def others(self) -> list[Answer]:
        """Data of both signs in no order, and data that is all negative."""
        scattered, *_, negative = other_inputs(self.own.data)
        return [_answer(self.case, scattered), _answer(self.case, negative)]

    def run(self, neighbours: int) -> Found | Missing:
        tried = set()
        for recipe in candidates(self.case):
            try:
                call = spell_recipe(self.backend, self.case, recipe, self.own.data)
            except Unsupported as reason:
                self.failures.append(Failure(recipe.does, "unsupported", str(reason)))
                continue
            if call.identity in tried:
                continue
            tried.add(call.identity)
            if (failure := self._at_own_size(recipe)) is None:
                return self._found(recipe, call, neighbours)
            self.failures.append(failure)
        return Missing.after(self.failures)

    def _failure(self, recipe: Recipe, case: Case, answer: Answer) -> Failure | None:
        try:
            call = spell_recipe(self.backend, case, recipe, answer.data)
        except Unsupported:
            # A pasted call may have weights of its own, and then only its input can be varied.
            answer = _answer(case, answer.data._replace(w=self.own.data.w))
            call = spell_recipe(self.backend, case, recipe, answer.data)
        (outcome,) = self.session.call([replace(call, memory=allowance(case))])
        # `judge` forgives a refusal where no cell is defined, and a port has to run.
        verdict = judge(answer, outcome) if outcome.status == "output" else outcome.status
        if verdict == "ok":
            return None
        return Failure(recipe.does, verdict, outcome.message, remark=call.remark)

    def _at_own_size(self, recipe: Recipe) -> Failure | None:
        if failure := self._failure(recipe, self.case, self.own):
            return failure
        for answer in [] if self.backend.shapes_only else self.others:
            if failure := self._failure(recipe, self.case, answer):
                return failure._replace(on_other_data=True)
        return None

    def _found(self, recipe: Recipe, call: Call, neighbours: int) -> Found:
        right: list[Size] = [self.case.x_shape[2:]]
        wrong: list[Size] = []
        rewritten: list[Size] = []
        for case, same in islice(self._same_code(recipe, call, rewritten), neighbours):
            answer = _answer(case, next(other_inputs(case.tensors())))
            if not answer.undefined.all():
                (wrong if self._failure(same, case, answer) else right).append(case.x_shape[2:])
        native = None if recipe.does == AS_WRITTEN else self.failures[0]
        snippet = self.backend.snippet(call)
        arrays = describe_arrays(self.case, call, snippet)
        sizes = sorted(right), sorted(wrong), rewritten
        shapes_only = self.backend.shapes_only
        return Found(snippet, arrays, recipe.does, native, *sizes, shapes_only, call.remark)

    def _same_code(
        self, recipe: Recipe, call: Call, rewritten: list[Size]
    ) -> Iterator[tuple[Case, Recipe]]:
        """The nearest sizes at which the recipe gives this very code. Notes those passed over.

        A port is never run with numbers that belong to another size: indices that are out of
        range can corrupt a runtime's memory, and with it the verdicts that follow.
        """
        for case in _neighbours(self.case):
            hollow = self.own.data._replace(x=np.broadcast_to(np.float32(0), case.x_shape))
            alike = (each for each in candidates(case) if each.does == recipe.does)
            for each in islice(alike, 1) if recipe.does == AS_WRITTEN else alike:
                try:
                    if spell_recipe(self.backend, case, each, hollow).identity == call.identity:
                        yield case, each
                        break
                except Unsupported:
                    continue
            else:
                rewritten.append(case.x_shape[2:])


def _answer(case: Case, data: Tensors) -> Answer:
    return Answer(case.layer(), data, case.grad)


def _neighbours(case: Case) -> Iterator[Case]:
    """Nearest first. The axes grow together, except that an axis of one cell stays so."""
    size = case.x_shape[2:]
    moves = [n > 1 or max(size) == 1 for n in size]
    for distance in range(1, FARTHEST + 1):
        for step in (distance, -distance):
            near = [n + step if move else n for n, move in zip(size, moves, strict=True)]
            other = sibling(case, near) if min(near) > 0 else None
            if other is not None and other.has_output:
                yield other
