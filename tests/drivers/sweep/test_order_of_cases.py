"""The order of a sweep: every case once, the same each time, and varied from the start."""

from collections import Counter
from itertools import groupby, islice

from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.space import Chunk, Space
from padcheck.formats.ranges import read_ranges
from padcheck.ops.registry import OPS, traits_of


def cases_of(space, chunks=None):
    return [case for chunk in islice(space.chunks(1024), chunks) for case in space.cases(chunk)]


def test_the_order_holds_each_case_of_the_ranges_once():
    ranges = Ranges(op=("max_pool", "pad", "resize"), rank=(1, 2), size=(2, 5), filter=(1, 3), sample_size=(2, 3, 7))  # fmt: skip
    parts = [part for op in ranges.op for part in OPS[op].space(ranges)]
    listed = Counter(repr(part.keys(index)) for part in parts for index in range(part.length))
    space = Space(ranges)
    ordered = Counter(
        repr(space.streams[stream].keys(index))
        for stream, start, stop in space.chunks(64)
        for index in range(start, stop)
    )
    assert ordered == listed


def test_the_first_round_has_every_op_rank_and_gradient():
    space = Space(read_ranges(None))
    first = cases_of(space, len(space.streams))
    assert len(first) < space.total / 40
    assert {(case.op, case.rank) for case in first} >= {(op, 2) for op in OPS} | {("chain", 2)}
    assert {case.rank for case in first} == {1, 2, 3}
    assert {case.grad for case in first} == {None, "input", "weights"}


def test_new_mixes_of_traits_come_before_repeats():
    cases = cases_of(Space(Ranges(op=("conv",), rank=(1,), mixed=False)))
    # Three cases of these 1,792 have ONNX Runtime's founding fault.
    skips = [n for n, c in enumerate(cases) if (c.pad, c.dilation, c.filter, c.stride) == ("same", (1,), (1,), (4,)) and c.shape[0] % 4 == 0]  # fmt: skip
    assert min(skips) < len(cases) / 8
    early, last = (set(map(traits_of, part)) for part in (cases[:200], cases[-200:]))
    assert len(early) > 1.5 * len(last)


def test_ranges_from_a_file_have_no_layers_unless_they_ask(tmp_path):
    totals = []
    for text in ("mixed: true", "{mixed: true, layers: true}"):
        (tmp_path / "s.yaml").write_text(text)
        totals.append(Space(read_ranges(tmp_path / "s.yaml")).total)
    assert totals[0] == 221_445
    assert totals[1] == Space(read_ranges(None)).total > totals[0]


def test_resizes_between_the_same_lengths_stay_together():
    space = Space(Ranges(op=("resize",), mixed=False))
    number = max(range(len(space.streams)), key=lambda n: space.streams[n].length)
    cases = space.cases(Chunk(number, 7000, 7700))
    assert len(list(groupby((case.shape, case.size) for case in cases))) <= 101
