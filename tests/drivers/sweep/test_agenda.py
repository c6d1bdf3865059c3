"""In a budget, streams share the time, and no case is lost or checked twice."""

from collections import Counter
from itertools import cycle, groupby

import pytest

from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.agenda import ByTime, InRounds
from padcheck.drivers.sweep.space import WHOLE, Shard, Space
from padcheck.drivers.sweep.tally import Failures, Subject, Symptom, Tally

SPACE = Space(Ranges(op=("max_pool", "avg_pool"), rank=(1,), mixed=False))
SUBJECT = Subject("mine", "max_pool", "")


def reached(turns, cost=(1, 1), supported=(True, True), faulty=(False, False)):
    agenda, cases = ByTime(SPACE, 16, WHOLE), Counter()
    for _ in range(turns):
        chunk = agenda.next_chunk()
        tally = Tally(chunk.stop - chunk.start, seconds=cost[chunk.stream])
        if supported[chunk.stream]:
            tally.checked[SUBJECT][0] = tally.cases
        if faulty[chunk.stream]:
            tally.failures[SUBJECT, Symptom("value", "", ("axes-swapped",), 0)] = Failures()
        agenda.note(chunk, tally)
        cases[chunk.stream] += tally.cases
    return cases[0] / cases[1]


def test_a_stream_gets_further_if_it_is_cheap_supported_or_faulty():
    assert reached(100) == 1
    assert reached(100, cost=(1, 4)) == pytest.approx(4, rel=0.1)
    assert reached(100, faulty=(True, False)) == pytest.approx(2, rel=0.1)
    assert reached(100, supported=(True, False)) > 10


@pytest.mark.parametrize("shard", [WHOLE, Shard(2, 3)])
def test_chunks_that_are_cut_short_still_give_each_case_once(shard):
    agenda, checked = ByTime(SPACE, 64, shard), []
    while chunk := agenda.next_chunk():
        stop = min(chunk.start + 50, chunk.stop)
        checked += [(chunk.stream, index) for index in range(chunk.start, stop)]
        agenda.note(chunk, Tally(stop - chunk.start, seconds=1))
    every = [(c.stream, n) for c in SPACE.chunks(64, shard) for n in range(c.start, c.stop)]
    assert sorted(checked) == sorted(every)


def test_shards_divide_the_chunks_evenly():
    shards = [list(SPACE.chunks(64, Shard(number, 5))) for number in range(1, 6)]
    assert sorted(chunk for own in shards for chunk in own) == sorted(SPACE.chunks(64))
    assert max(map(len, shards)) - min(map(len, shards)) <= 1


def test_a_lane_keeps_to_its_own_streams_and_then_helps_with_the_rest():
    agenda, taken = InRounds(SPACE, 64, WHOLE), {0: [], 1: []}
    for lane in cycle(taken):
        if (chunk := agenda.next_chunk(lane)) is None:
            break
        taken[lane].append(chunk)
    assert sorted(taken[0] + taken[1]) == sorted(SPACE.chunks(64))
    # The second stream is twice as long as the first.
    assert [stream for stream, _ in groupby(chunk.stream for chunk in taken[0])] == [0, 1]
    assert {chunk.stream for chunk in taken[1]} == {1}


def test_one_lane_takes_the_streams_in_turn():
    assert list(iter(InRounds(SPACE, 64, WHOLE).next_chunk, None)) == list(SPACE.chunks(64))
