"""A pasted call as one side of a diff. It runs as it stands, on its own framework."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Self

import numpy as np

from padcheck.backends.call import Call, Unsupported
from padcheck.core.case import Case, Keys
from padcheck.core.diagnosis import UNKNOWN
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array, Tensors
from padcheck.core.outcome import Outcome
from padcheck.core.text import counted, shape_text
from padcheck.core.trial import Trial
from padcheck.drivers.diff.calls.images import Shape, layouts_holding
from padcheck.drivers.diff.calls.rounding import as_outcome, is_rounding_of
from padcheck.drivers.diff.calls.side import Departure, NoResult, Runnable, settings_of
from padcheck.engine.diagnosis.evidence import fitting
from padcheck.engine.diagnosis.readings import readings
from padcheck.engine.judge import result_of
from padcheck.engine.workers.memory import allowance
from padcheck.engine.workers.session import Session
from padcheck.formats.cases.load import case_from_keys

_ABOUT_THE_LAYOUT = ("its input is", "it acts on")
_OF_A_CASE_FILE = re.compile(r"^case: (call: |\w+: (?=no output))?|; if that is the point.*")
_FAILS = {"error": "is refused", "crash": "crashes", "timeout": "hangs"}
_KINDS = {"bug": ", which is a bug", "convention": ", as its docs allow"}


def read_on(text: str, x_shape: Shape, layout: str, beside: Keys) -> Case:
    """The call on that image, in whichever layout it takes. Raises BadInput."""
    shapes, errors = layouts_holding(x_shape, layout), []
    for each, shape in shapes.items():
        # A call that takes any axes keeps to its framework's usual layout, if it isn't told one.
        with suppress(BadInput):
            if (case := case_from_keys({"call": text, "shape": shape, **beside})).layout == each:
                return case
    for each, shape in shapes.items():
        try:
            return case_from_keys({"call": text, "shape": shape, "layout": each, **beside})
        except BadInput as error:
            errors.append(error)
    if others := [e for e in errors if not any(words in str(e) for words in _ABOUT_THE_LAYOUT)]:
        raise BadInput(_without_case_keys(others[0]))
    batch, channels, *size = x_shape
    image = f"{counted(channels, 'channel')} of {shape_text(size)}"
    image = image if batch == 1 else f"a batch of {batch:,}, each with {image}"
    reason = re.split(", but |; ", _without_case_keys(errors[0]))[0]
    raise BadInput(f"{reason}, so it can't take {image}")


def _without_case_keys(error: BadInput) -> str:
    """The problems of a case, for someone who wrote only its call."""
    return "; ".join(_OF_A_CASE_FILE.sub("", each) for each in error.problems)


class CallSide(Runnable):
    def __init__(
        self,
        case: Case,
        session: Session,
        dtype: str,
        spell: Callable[[Tensors], Call] | None = None,
    ) -> None:
        """`spell` is for code that is no single call."""
        self._case, self.session, self.dtype = case, session, dtype
        self.x_shape, self.layout = case.x_shape, case.layout
        self._spell = spell or (lambda data: session.backend.spell_case(case, data))
        self._remarks: Sequence[str] = ()
        self._without_uint8 = ""
        if dtype == "uint8" and session.backend.language != "python":
            self._without_uint8 = f"padcheck gives {session.backend.title} no uint8"

    @property
    def case(self) -> Case:
        return self._case

    @property
    def works_in_bytes(self) -> bool:
        return self.dtype == "uint8" and not self._without_uint8

    def _outcome(self, x: Array) -> Outcome:
        try:
            call = self._spell(self.case.tensors_with(x))
        except Unsupported as reason:
            raise NoResult(f"wasn't run: {reason}") from None
        (outcome,) = self.session.call([replace(call, memory=allowance(self.case))])
        return outcome

    def run(self, x: Array) -> Array:
        outcome = self._outcome(x.astype(np.uint8) if self.works_in_bytes else x)
        if outcome.status == "error" and self.works_in_bytes:
            refusal, outcome = outcome.message, self._outcome(x)
            if outcome.status == "output":
                self._without_uint8 = f"It refuses uint8 ({refusal.rstrip('.')})"
        if outcome.values is None:
            raise NoResult(f"{_FAILS.get(outcome.status, 'gives no values')}: {outcome.message}")
        self._remarks = outcome.remarks
        return outcome.values

    def at(self, x_shape: Shape) -> Self:
        assert self.case.call is not None
        own = self.case.file_keys()
        beside = dict(self.case.call.beside)
        nesting = beside.pop("nesting", None)
        if nesting:
            beside["weights"] = np.reshape(own["weights"], nesting).tolist()
        try:
            case = read_on(self.case.call.text, x_shape, self.layout, beside)
        except BadInput as error:
            raise NoResult(f"can't run: {error}") from None
        return type(self)(with_weights_of(self.case, case), self.session, self.dtype)

    def departure(self, x: Array, y: Array) -> Departure | None:
        """It is diagnosed in float32, where probes can be exact, unless only uint8 shows it."""
        case, backend = self.case, self.session.backend
        data = case.tensors_with(x)
        trial = Trial(case, data, case.answer(data), as_outcome(y, self.works_in_bytes))
        if trial.answer and is_rounding_of(case, trial.answer, trial.outcome):
            return None
        departs = f"departs on {backend.name} from what the call means"
        in_floats = trial._replace(outcome=self._outcome(x)) if self.works_in_bytes else trial
        if in_floats.verdict in ("value", "shape"):
            with self.session.without_measuring():
                result = result_of(backend.name, in_floats, self.session)
            kind = _KINDS.get(result.kind or "", "")
            return Departure(result.causes, f"{departs}{kind}: {result.message}")
        in_bytes = case if case.is_chain else case.changed(dtype="uint8")
        for reading in fitting(trial, readings(in_bytes)).shown:
            return Departure(reading.causes, f"{departs}, in uint8: {reading.sentence}")
        return Departure((UNKNOWN,), f"{departs}, in uint8 and by no rule that padcheck knows")

    def frameworks(self) -> Sequence[str]:
        return [self.session.backend.framework]

    def inputs(self) -> str:
        info, dtype = self.session.backend.info(), "uint8" if self.works_in_bytes else "float32"
        return (
            f"{dtype} {shape_text(self.case.shape)} ({self.layout}), on {info.name} {info.version}"
        )

    def settings(self) -> str:
        return settings_of(self.case)

    def notes(self) -> Sequence[str]:
        notes = [*self.case.warnings, *self._remarks]
        if self._without_uint8:
            notes.append(f"{self._without_uint8}, so it got the same numbers in float32.")
        return notes


def with_weights_of(giver: Case | None, case: Case) -> Case:
    """The weights that a case leaves out are the same for every case of that shape anyway."""
    own = giver.file_keys() if giver and giver.w_shape == case.w_shape else {}
    if "weights" not in own or "weights" in case.file_keys():
        return case
    changed = case.changed(
        weights=own["weights"], bias=own.get("bias") if _has_bias(case) else None
    )
    return changed.read_from(case.call, case.written_warnings)


def _has_bias(case: Case) -> bool:
    return case.call is not None and case.call.has_bias
