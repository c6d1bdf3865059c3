"""Runs one candidate for a port: on the case, at other sizes, and under other settings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from padcheck.backends.call import Call, Unsupported
from padcheck.core.case import Case
from padcheck.core.layer import Answer, Tensors
from padcheck.core.probing import other_inputs
from padcheck.core.program import Recipe
from padcheck.core.verdict import judge
from padcheck.drivers.port.candidates import (
    AS_WRITTEN,
    candidates,
    in_usual_layout,
    spell_recipe,
    without_type,
)
from padcheck.drivers.port.finding import Failure, Size
from padcheck.drivers.port.sizes import is_large, other_batch, other_sizes, small_twin
from padcheck.engine.workers.memory import allowance
from padcheck.engine.workers.session import Session


@dataclass(eq=False)
class Sample:
    """The case at one shape, with what is worked out for it once."""

    case: Case

    @property
    def size(self) -> Size:
        return self.case.x_shape[2:]

    @cached_property
    def recipes(self) -> list[Recipe]:
        return list(candidates(self.case))

    @cached_property
    def answer(self) -> Answer:
        return answer_to(self.case, next(other_inputs(self.case.tensors(), self.case)))


class Attempt(NamedTuple):
    sample: Sample
    recipe: Recipe


class Reach(NamedTuple):
    """Where the recipe gives the very same code, which is known without running it."""

    same: list[Attempt]
    rewritten: list[Size]
    batch: Attempt | None
    holds_batch: bool


def answer_to(case: Case, data: Tensors) -> Answer:
    answer = case.answer(data)
    assert answer is not None
    return answer


@dataclass
class Trials:
    given: Case
    own: Answer
    session: Session
    elsewhere: Sequence[Case] = ()
    """The same layer at other sizes, where a model gives it other settings there."""

    @cached_property
    def case(self) -> Case:
        """As it is spelled, which may be in another layout than the user's."""
        return self._laid_out(self.given)

    def _laid_out(self, case: Case) -> Case:
        return in_usual_layout(case, self.session.backend)

    @cached_property
    def samples(self) -> list[Sample]:
        return [Sample(self._laid_out(case)) for case in self.elsewhere or other_sizes(self.given)]

    @cached_property
    def in_other_batch(self) -> Sample | None:
        case = other_batch(self.case if self.elsewhere else self._laid_out(small_twin(self.given)))
        return Sample(case) if case else None

    @cached_property
    def other_data(self) -> list[Answer]:
        """Data of both signs in no order, and data that is all negative.

        A large case has only the second, since the other sizes are tried on the first kind.
        """
        scattered, *_, negative = other_inputs(self.own.data, self.case)
        wanted = [negative] if is_large(self.case) else [scattered, negative]
        return [answer_to(self.case, data) for data in wanted]

    def spelled(self, case: Case, recipe: Recipe, data: Tensors) -> Call:
        backend = self.session.backend
        return backend.for_pasting(case, spell_recipe(backend, case, recipe, data))

    def on_the_case(self, recipe: Recipe) -> Failure | None:
        if failure := self.on_its_own_data(recipe):
            return failure
        for answer in [] if self.session.backend.shapes_only else self.other_data:
            if failure := self.failure(recipe, self.case, answer):
                return failure._replace(where="on other data than the case's")
        return None

    def on_its_own_data(self, recipe: Recipe) -> Failure | None:
        failure = self.failure(recipe, self.case, self.own)
        if failure or not (compiled_in := self.session.backend.compiled_in):
            return failure
        failure = self.failure(recipe, self.case, self.own, opened=True)
        return failure._replace(where=f"in {compiled_in}") if failure else None

    def failure(
        self, recipe: Recipe, case: Case, answer: Answer, opened: bool = False
    ) -> Failure | None:
        """With `opened`, in a model that is made at the case's size, with its sizes left open."""
        try:
            call = self.spelled(case, recipe, answer.data)
        except Unsupported:
            # A pasted call may have weights of its own, and then only its input can be varied.
            answer = answer_to(case, answer.data._replace(w=self.own.data.w))
            call = self.spelled(case, recipe, answer.data)
        if opened:
            call = self.left_open(call, case) or call
        (outcome,) = self.session.call([replace(call, memory=allowance(case))])
        # `judge` forgives a refusal where no cell is defined, and a port has to run.
        verdict = judge(answer, outcome) if outcome.status == "output" else outcome.status
        if verdict == "ok":
            return None
        return Failure(recipe.does, verdict, outcome.message, remark=call.remark)

    def left_open(self, call: Call, case: Case) -> Call | None:
        made_at = self.case.export_x_shape or self.case.x_shape
        return self.session.backend.left_open(call, (*case.x_shape[:2], *made_at[2:]))

    def wrong_sizes(self, attempts: Iterable[Attempt]) -> list[Size]:
        return [each.sample.size for each in attempts if self.fails(each)]

    def fails(self, attempt: Attempt, opened: bool = False) -> bool:
        sample, recipe = attempt
        return self.failure(recipe, sample.case, sample.answer, opened) is not None

    def reach(self, recipe: Recipe) -> Reach:
        """A port is never run with numbers that belong to another size.

        Indices that are out of range can corrupt a runtime's memory, and the verdicts that follow.
        """
        identity = self._identity(self.case, recipe, self.own.data)
        same, rewritten = [], []
        for sample in self.samples:
            attempt, refused = self._same_code(sample, recipe, identity)
            is_smaller = any(
                n < own for n, own in zip(sample.size, self.case.x_shape[2:], strict=True)
            )
            if attempt:
                same.append(attempt)
            elif not (refused and is_smaller):  # An API may ask for some least size.
                rewritten.append(sample.size)
        if self.in_other_batch is None:
            return Reach(same, rewritten, None, False)
        batch, refused = self._same_code(self.in_other_batch, recipe, identity)
        is_comparable = not rewritten or self.in_other_batch.size == self.case.x_shape[2:]
        return Reach(same, rewritten, batch, is_comparable and not (batch or refused))

    def _identity(self, case: Case, recipe: Recipe, data: Tensors) -> tuple[str, ...]:
        """A quantised output's scale follows the data, and is no part of a port."""
        call = self.spelled(case, recipe, data)
        if case.dtype != "float32":
            call = without_type(self.session.backend, case, recipe, data)
        return call.identity

    def _same_code(
        self, sample: Sample, recipe: Recipe, identity: tuple[str, ...]
    ) -> tuple[Attempt | None, bool]:
        """Also whether the backend can't spell the recipe at that shape at all."""
        case, spelled = sample.case, []
        hollow = self.own.data._replace(x=np.broadcast_to(np.float32(0), case.x_shape))
        recipes = [next(candidates(case))] if recipe.does == AS_WRITTEN else sample.recipes
        for each in [each for each in recipes if each.does == recipe.does]:
            try:
                if self._identity(case, each, hollow) == identity:
                    return Attempt(sample, each), False
                spelled.append(True)
            except Unsupported:
                spelled.append(False)
        return None, bool(spelled) and not any(spelled)
