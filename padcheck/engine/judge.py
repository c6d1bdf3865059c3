"""From a trial to its result: compare, and diagnose what doesn't match."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace

from padcheck.core.case import Case
from padcheck.core.diagnosis import UNSETTLED
from padcheck.core.fingerprint import fingerprint_of
from padcheck.core.probing import Ask, AskingAtOnce
from padcheck.core.reading import Reading
from padcheck.core.results import EXPECT, Comparison, Explanation, Origin, Output, Result
from padcheck.core.trial import Prepared, Trial
from padcheck.core.verdict import MISMATCHES
from padcheck.engine.chain_doubts import WrongStep, doubt_about
from padcheck.engine.compare import compared, valueless_of
from padcheck.engine.diagnosis.chains import diagnose_chain
from padcheck.engine.diagnosis.inquiry import diagnose
from padcheck.engine.diagnosis.kinds import claim_for
from padcheck.engine.diagnosis.recorded import diagnose_recorded
from padcheck.engine.stated import stated_outcome
from padcheck.engine.workers.session import Session

EVIDENCE_CELLS = 2**16


def result_of(name: str, trial: Trial, session: Session | None) -> Result:
    """`session` is None for output that was written down."""
    with session.as_for(trial.case) if session else nullcontext():
        return _result_of(name, trial, session)


def _result_of(name: str, trial: Trial, session: Session | None) -> Result:
    comparison = compared(trial)
    if session and comparison.verdict == "ok":
        doubt = doubt_about(trial, session.ask) if trial.case.is_chain else None
        if isinstance(doubt, WrongStep):
            return _result_of_step(name, doubt, comparison.remarks, session)
        comparison = doubt or comparison._replace(valueless=valueless_of(trial))
    explanation = _explained(trial, session) if comparison.verdict in MISMATCHES else None
    return Result(name, comparison, explanation)


def _result_of_step(
    name: str, wrong: WrongStep, remarks: tuple[str, ...], session: Session
) -> Result:
    """The chain takes its step's verdict and cause. Its own output would show nothing."""
    number, alone, weakness = wrong
    outcome, explanation = alone.outcome, _explained(alone, session)
    found = explanation.diagnosis
    sentence = (
        f"step {number} ({alone.case.op}) is wrong alone: {found.sentence}; "
        f"the chain's result {weakness} to show it"
    )
    diagnosis = found._replace(sentence=sentence, layer=None, step=number, step_layer=found.layer)
    comparison = Comparison(
        alone.verdict,
        outcome.message,
        remarks=remarks,
        traceback=outcome.traceback,
        only_alone=True,
    )
    return Result(name, comparison, explanation._replace(diagnosis=diagnosis))


def live_result(case: Case, session: Session, alone: bool = False) -> Result:
    """With `alone`, from a worker that has run nothing else."""
    return result_of(session.backend.name, run_trial(case, session, alone), session)


def run_trial(case: Case, session: Session, alone: bool = False) -> Trial:
    prepared = Prepared.of(case)
    return prepared.ending_in(session.ask(case, prepared.data, alone))


def stated_results(prepared: Prepared) -> Iterator[Result]:
    case, _, answer = prepared
    if case.expect is not None:
        yield result_of(EXPECT, prepared.ending_in(stated_outcome(case, answer, case.expect)), None)
    for label, stated in case.observed.items():
        result = result_of(label, prepared.ending_in(stated_outcome(case, answer, stated)), None)
        yield replace(result, recorded=True)


def _explained(trial: Trial, session: Session | None) -> Explanation:
    case, data, answer, outcome = trial
    if session is None:
        diagnosis, claim, origin, staged = diagnose_recorded(trial), UNSETTLED, None, None
    else:
        backend = session.backend
        staged = backend.blamed(trial, lambda call: next(session.call([call])))
        inquire = diagnose_chain if case.is_chain else diagnose
        ask: Ask = session.ask
        if backend.fuses_alike:
            ask = AskingAtOnce(ask, session.run_as_one)
        diagnosis = inquire(trial, ask, session.most_impulses)
        blamed = case.chain[diagnosis.step - 1] if diagnosis.step else case
        claimant = staged.claimant if staged else backend
        claim = claim_for(claimant, trial, blamed, diagnosis, session.ask)
        is_respelled = blamed.op in backend.respelled and not backend.is_plug_in
        origin = Origin(backend.code_base, backend.op_name(blamed), backend.built_on, is_respelled)
        if staged:
            origin = Origin(staged.code_base, staged.op_name or origin.op_name)
    layer = diagnosis.layer or diagnosis.by_chance
    theirs = Reading((), layer, "").answer(case, data) if layer else None
    is_small = session is not None and case.total_cells <= EVIDENCE_CELLS
    fingerprint = fingerprint_of(answer, outcome, theirs)
    undiagnosed = fingerprint_of(answer, outcome, None) if theirs else None
    evidence = trial if is_small else None
    blame = staged.blame if staged else None
    return Explanation(diagnosis, claim, fingerprint, evidence, origin, undiagnosed, blame)


def reference_of(case: Case) -> Output | None:
    return Output.of_reference(case, case.answer(case.tensors()))
