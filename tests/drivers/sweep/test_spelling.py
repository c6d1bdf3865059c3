"""A call that a backend says suits any size is spelled once, and must equal each case's own."""

from dataclasses import replace

import numpy as np
import pytest

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call
from padcheck.backends.registry import backend_from, backend_names
from padcheck.backends.torch.adapter import Torch
from padcheck.core.ranges import LARGEST_SIZE, Ranges
from padcheck.drivers.sweep.rows import Row
from padcheck.drivers.sweep.space import Space
from padcheck.drivers.sweep.spelling import Speller
from padcheck.engine.workers.session import Session
from padcheck.ops.registry import OPS

FEW = {"filter": (1, 3), "stride": (1, 3), "pad": ("valid", "same", (1, 1), (2, 0))}
IGNORING = [
    name
    for name in backend_names()
    if type(backend_from(name)).ignores_size is not Backend.ignores_size
]


class Counting(Session):
    spelled = 0

    def spell_one(self, case, data):
        self.spelled += 1
        return super().spell_one(case, data)


def unstarted(backend):
    backend.facts = {"version": "99.0"}
    return Counting(backend)


def rows_in(**ranges):
    space = Space(Ranges(mixed=False, **ranges))
    for number, stream in enumerate(space.streams):
        yield from (Row(space, number, start) for start in range(0, stream.length, stream.twins))


def comparable(spelled):
    if not isinstance(spelled, Call):
        return spelled
    arrays = spelled.arrays | getattr(spelled, "constants", {})
    cells = {name: (array.shape, np.asarray(array).tobytes()) for name, array in arrays.items()}
    without_arrays = {"constants": {}} if hasattr(spelled, "constants") else {}
    return replace(spelled, arrays={}, **without_arrays), cells


@pytest.mark.heavy
@pytest.mark.parametrize("name", IGNORING)
def test_a_kept_call_is_the_one_that_the_case_would_get(name):
    speller, alone = Speller(unstarted(backend_from(name))), unstarted(backend_from(name))
    for row in rows_in(op=tuple(OPS), size=(1, 5, LARGEST_SIZE), sample_size=(1, 2, 3, 40), **FEW):
        own = [alone.spell_one(case, case.tensors()) for case in row.cases]
        assert list(map(comparable, speller.spell(row))) == list(map(comparable, own))
    assert speller.session.spelled < alone.spelled


def test_a_plug_in_spells_every_case_whatever_it_extends():
    class Mine(Torch):
        pass

    speller = Speller(unstarted(Mine("mine")))
    cases = sum(len(speller.spell(row)) for row in rows_in(op=("max_pool",), size=(4, 5), **FEW))
    assert speller.session.spelled == cases
