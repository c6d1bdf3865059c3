from helpers import case

from padcheck.core.outcome import Outcome
from padcheck.core.trial import Prepared
from padcheck.engine.diagnosis.evidence import fitting
from padcheck.engine.diagnosis.readings import readings
from padcheck.engine.diagnosis.witness import Witness


def test_a_witness_says_what_each_reading_tested_alone_would():
    made = case(op="avg_pool", shape=[4, 5], filter=[1, 3], stride=[4, 2], dilation=2, pad="same")
    prepared, shown, silent = Prepared.of(made), 0, 0
    answers = [each.answer(made, prepared.data) for each in list(readings(made))[::4]]
    for outcome in [Outcome("error"), *[Outcome.of(each.values) for each in answers if each]]:
        witness = Witness(prepared.ending_in(outcome))
        for candidates in (witness.pairs[::2], witness.singles, witness.pairs):
            fits = fitting(witness.trial, candidates)
            assert witness.fitting(candidates) == fits
            shown, silent = shown + len(fits.shown), silent + len(fits.silent)
    assert shown > 10
    assert silent > 0
