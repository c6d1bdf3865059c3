"""A sweep accounts for every case: compared, unsupported, or failed and never examined."""

import json
from collections import Counter
from dataclasses import replace

import pytest
from helpers import ROOT, kernel, write

from padcheck.backends.registry import select
from padcheck.core.account import UNRECORDED, Reason
from padcheck.core.outcome import Outcome
from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.document import sweep_document
from padcheck.drivers.sweep.findings import Reduction
from padcheck.drivers.sweep.merge import merge_shards
from padcheck.drivers.sweep.sweep import run_sweep
from padcheck.drivers.sweep.tally import Tally
from padcheck.formats.json_report import json_text

pytestmark = pytest.mark.usefixtures("kept_workers")

KEYS = {"op": ["max_pool", "lp_pool"], "rank": 1, "size": 2, "filter": [1, 3], "stride": 2}
RANGES = Ranges.model_validate(KEYS | {"dilation": 1, "pad": ["valid", "same"], "mixed": False})


def swept(**options):
    return run_sweep(RANGES, select([kernel("same_unclamped")]), jobs=1, **options)


def document(sweep):
    return json_text(sweep_document(sweep, sweep.as_run()))


def test_shards_keep_the_reasons_of_the_whole(tmp_path):
    whole = swept()
    account = whole.accounts["mine"]
    assert account.compared + account.unsupported == whole.total
    assert list(account.reasons) == [Reason("declined", "only conv, max_pool and avg_pool")]
    assert list(account.valueless) == ["no-output"]
    shards = [write(tmp_path / f"{n}.json", document(swept(shard=(n, 2)))) for n in (1, 2)]
    assert document(merge_shards(shards)) == document(whole)


def test_a_shard_without_reasons_still_counts_its_unsupported_cases(tmp_path):
    report = json.loads((ROOT / "tests/formats/shard-1.json").read_text())
    report["covered"] += 7
    report["total"] += 7
    (account,) = merge_shards([write(tmp_path / "old.json", json.dumps(report))]).accounts.values()
    assert account.reasons == {UNRECORDED: 7}


def test_failures_that_were_never_examined_are_no_pass(tmp_path):
    stopped = replace(swept(shard=(1, 1)), reduction=Reduction([], Counter(), {}))
    merged = merge_shards([write(tmp_path / "1.json", document(stopped))])
    for sweep in (stopped, merged):
        assert (sweep.exit_status, sweep.reduction.unconfirmed) == (2, {})
        assert "stopped before it had examined" in sweep.problems[0]


def test_a_kernels_reasons_lose_only_the_numbers_that_vary():
    parts, whole = [Tally(), Tally()], Tally()
    for stride, part in enumerate(parts):
        for reason in (f"no stride {stride}", "only 2-D"):
            part.add_unsupported("k", Outcome("unsupported", message=reason, obstacle="declined"))
        whole.merge(part)
    counts = {reason.text: count for reason, count in whole.account_of("k").reasons.items()}
    assert counts == {"no stride #": 2, "only 2-D": 2}
