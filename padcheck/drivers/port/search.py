"""Finds a port by running candidates, simplest first, and judging them as a run would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

from padcheck.backends.call import Call, Unsupported
from padcheck.backends.names import NO_NAMES, Names
from padcheck.core.case import Case
from padcheck.core.program import Recipe
from padcheck.core.results import Port
from padcheck.drivers.port.candidates import AS_WRITTEN, candidates
from padcheck.drivers.port.finding import Checks, Failure, Found, Missing
from padcheck.drivers.port.printing import printed
from padcheck.drivers.port.trials import Attempt, Reach, Trials, answer_to
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.worker import CannotStart

EVERY_SIZE = 16
"""More than there are sizes to try."""
ONE_OP_AT_A_TIME = (
    "padcheck rewrites only one step of a chain, and found no such port, so give each step as a "
    "case of its own"
)


def port_for(
    case: Case,
    session: Session,
    neighbours: int = EVERY_SIZE,
    names: Names = NO_NAMES,
    elsewhere: Sequence[Case] = (),
) -> Port:
    """`find_port`'s result, for a report that has many."""
    found = find_port(case, session, neighbours, names, elsewhere)
    if isinstance(found, Missing):
        return Port(None, found.note)
    note = f"{found.note} {found.arrays}"
    if found.has_helpers:
        note += f" padcheck port --to {session.backend.name} prints the functions that it calls."
    return Port(found.text(with_helpers=False), note)


def find_port(
    case: Case,
    session: Session,
    neighbours: int = EVERY_SIZE,
    names: Names = NO_NAMES,
    elsewhere: Sequence[Case] = (),
) -> Found | Missing:
    """Runs the port on at most `neighbours` other input sizes, which `elsewhere` may give."""
    if session.backend.no_ports:
        return Missing(session.backend.no_ports)
    if not case.has_output:
        return Missing("the case has no output, so there is no answer to give")
    if not session.backend.facts:
        session.start()
    own = answer_to(case, case.tensors())
    if own.undefined.all():
        return Missing("nothing defines any cell of the output, so no code could be checked")
    with session.as_for(case):
        trials = Trials(case, own, session, elsewhere)
        found = _Search(trials, neighbours).run(names)
    if case.is_chain and isinstance(found, Missing):
        return found._replace(reason=ONE_OP_AT_A_TIME)
    return found


class _Right(NamedTuple):
    """A candidate that is right on the case itself."""

    recipe: Recipe
    call: Call
    checks: Checks

    @property
    def demerits(self) -> tuple[bool, ...]:
        """Of two that hold equally widely, one call is the better."""
        return *self.checks.shortcomings, not _is_one_call(self.recipe)


@dataclass
class _Search:
    trials: Trials
    neighbours: int
    failures: list[Failure] = field(default_factory=list)
    right: list[_Right] = field(default_factory=list)
    passed_over: list[tuple[Recipe, Call]] = field(default_factory=list)
    """Those that weren't run, since they couldn't be better than one that was."""

    def run(self, names: Names) -> Found | Missing:
        """The first with no shortcoming, or else the first of those with the least."""
        spellable = self._spellable()
        for recipe, call in spellable:
            self._try(recipe, call)
            if self.right and not any(self.right[-1].checks.shortcomings):
                break
        if not self.right:
            return Missing.after(self.failures)
        best = min(self.right, key=lambda each: each.demerits)
        case, backend = self.trials.case, self.trials.session.backend
        # A graph declares its open sizes, but the function around some code is the reader's own.
        shows_open = best.checks.opens and not backend.compiled_in
        opened = self.trials.left_open(best.call, case) if shows_open else None
        snippet, arrays = printed(case, best.recipe, opened or best.call, backend, names)
        shortcut = self._shortcut(best, spellable)
        one_call = printed(case, *shortcut, backend, names)[0].code if shortcut else ""
        found = Found(snippet, arrays, best.recipe.does, self._native(best), best.checks)
        if _is_one_call(best.recipe):
            found = found._replace(as_one_call=best.recipe.program[0].case)
        elif shortcut and shortcut[0].does == AS_WRITTEN:
            found = found._replace(as_one_call=case)
        return found._replace(remark=best.call.remark, one_call=one_call, language=backend.language)

    def _spellable(self) -> Iterator[tuple[Recipe, Call]]:
        case, tried = self.trials.case, set()
        for recipe in candidates(case):
            try:
                call = self.trials.spelled(case, recipe, self.trials.own.data)
            except Unsupported as reason:
                self.failures.append(Failure(recipe.does, "unsupported", str(reason)))
                continue
            if call.identity not in tried:
                tried.add(call.identity)
                yield recipe, call

    def _try(self, recipe: Recipe, call: Call) -> None:
        reach = self.trials.reach(recipe)
        own = [self.trials.case.x_shape[2:]]
        hoped = Checks(own, rewritten=reach.rewritten, holds_batch=reach.holds_batch)
        if any(each.demerits <= _Right(recipe, call, hoped).demerits for each in self.right):
            self.passed_over.append((recipe, call))
        elif failure := self.trials.on_the_case(recipe):
            self.failures.append(failure)
        else:
            self.right.append(_Right(recipe, call, self._checked(recipe, call, reach, hoped)))

    def _checked(self, recipe: Recipe, call: Call, reach: Reach, checks: Checks) -> Checks:
        trials = self.trials
        defined = (each for each in reach.same if not each.sample.answer.undefined.all())
        attempts = list(islice(defined, self.neighbours))
        opens = None
        if attempts and not reach.rewritten and trials.left_open(call, trials.case):
            opens = not any(trials.fails(each, opened=True) for each in attempts)
        wrong = [] if opens else trials.wrong_sizes(attempts)
        right = [each for each in attempts if each.sample.size not in wrong]
        outputs = {trials.case.y_shape[2:], *[each.sample.case.y_shape[2:] for each in right]}
        checks = checks._replace(
            one_output=outputs.pop() if len(outputs) == 1 else (),
            right=[*checks.right, *[each.sample.size for each in right]],
            wrong=sorted(wrong),
            opens=opens,
            shapes_only=trials.session.backend.shapes_only,
        )
        if attempts and reach.batch:
            fails = trials.fails(reach.batch, opened=bool(opens))
            checks = checks._replace(batch=0 if fails else reach.batch.sample.case.x_shape[0])
            checks = checks._replace(holds_batch=fails)
        return self._under_other_settings(recipe, right, checks)

    def _under_other_settings(self, recipe: Recipe, right: list[Attempt], checks: Checks) -> Checks:
        session = self.trials.session
        if not self.neighbours or (other := session.backend.otherwise_set()) is None:
            return checks
        beside = session.beside(other.backend)
        try:
            beside.start()
        except CannotStart:
            return checks
        if beside.backend.settings() == session.backend.settings():
            return checks  # This build has no such setting.
        there = replace(self.trials, session=beside)
        elsewhere = (there.fails(each, opened=bool(checks.opens)) for each in right)
        if there.on_its_own_data(recipe) or any(elsewhere):
            return checks._replace(fails_with=other.setting)
        return checks._replace(holds_with=other.either)

    def _native(self, best: _Right) -> Failure | None:
        if best.recipe.does == AS_WRITTEN:
            return None
        if self.right[0].recipe.does == AS_WRITTEN:
            return Failure(AS_WRITTEN, "ok", self.right[0].checks.worst)
        return self.failures[0]

    def _shortcut(
        self, best: _Right, untried: Iterator[tuple[Recipe, Call]]
    ) -> tuple[Recipe, Call] | None:
        """One native call that is right at the case's size, where the port takes several."""
        if _is_one_call(best.recipe) or best.checks.rewritten or best.recipe.does == AS_WRITTEN:
            return None

        def fits(recipe: Recipe, call: Call) -> bool:
            is_shorter = call.code.count(" = ") < best.call.code.count(" = ")
            return is_shorter and _is_one_call(recipe) and _shapes(call) == _shapes(best.call)

        ran = [(each.recipe, each.call) for each in self.right]
        for recipe, call in chain(ran, self.passed_over, untried):
            is_right = fits(recipe, call) and not self.trials.on_the_case(recipe)
            if is_right and not self._under_other_settings(recipe, [], Checks([])).fails_with:
                return recipe, call
        return None


def _is_one_call(recipe: Recipe) -> bool:
    return len(recipe.program) == 1 and not recipe.program[0].case.is_port_step


def _shapes(call: Call) -> list[tuple[int, ...]]:
    return [array.shape for array in call.arrays.values()]
