"""Plug-ins that were written for the first release, against the paths that its manual gives."""

import sys

import pytest
from helpers import case, write

from padcheck import api
from padcheck.backends.registry import Selection
from padcheck.drivers.repro.reproduce import reproduce
from padcheck.drivers.run import run_cases
from padcheck.engine.workers.session import Session

SOURCE = """
    from padcheck.adapters.backend import Claim, PythonBackend
    from padcheck.adapters.call import Call, Form, require
    from padcheck.adapters.onnx_graph import OnnxBackend

    class Swapping(PythonBackend):
        title = "NumPy"
        modules = distributions = ("numpy",)
        imports = "import numpy"
        version = "numpy.__version__"
        claims = (Claim("pads-swapped", "bug", "Pairs are before and after.", "https://example.org"),)

        def pad(self, case, data):
            require(case.mode == "constant", "constants only")
            pairs = Form(True).whole([pair[::-1] for pair in case.pad], (0, 0))
            # It bakes the data into the code, so a later step must be given the real result.
            return Call(f"y = numpy.pad({Form(True).place(data.x).tolist()}, {pairs})", {}, Form(True))

    class Asking(Swapping):
        negative_pad = True

    class Evaluator(OnnxBackend):
        title = "An ONNX runtime"
        modules = distributions = ("onnx",)
        imports = "import onnx.reference"
        version = "onnx.__version__"
        runner = "outputs = onnx.reference.ReferenceEvaluator(model).run(None, inputs)"
"""
EVEN, UNEVEN = {"op": "pad", "pad": 1, "value": 0}, {"op": "pad", "pad": [[2, 0]]}
CROP = case("pad", [4], pad=-1)


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path / "old_plug_in.py", SOURCE).parent)
    yield __import__("old_plug_in")
    del sys.modules["old_plug_in"]


def results(adapter, *cases):
    run = run_cases(cases, Selection([adapter("mine")], {"mine"}, {}))
    return [each.results[0] for each in run.cases]


def chain(*steps):
    return api.case(shape=[2], input="ramp", steps=steps)


def test_a_chain_reaches_it_one_step_at_a_time(plug_in):
    right, wrong, crop = results(plug_in.Swapping, chain(EVEN, EVEN), chain(EVEN, UNEVEN, EVEN), CROP)  # fmt: skip
    assert right.output.values.tolist() == [0, 0, 1, 2, 0, 0]
    assert (wrong.step, wrong.cause, wrong.kind) == (2, "pads-swapped", "bug")
    assert (crop.verdict, crop.message) == ("unsupported", "Swapping.negative_pad isn't set")


def test_it_gets_a_newer_key_once_it_asks(plug_in):
    assert results(plug_in.Asking, CROP)[0].verdict == "error"


def test_a_layout_without_n_reaches_it_as_a_batch_of_one(plug_in):
    seen = []

    class Watching(plug_in.Swapping):
        def pad(self, case, data):
            seen.append((case.layout, case.shape))
            return super().pad(case, data)

    pasted = api.case(call="nn.ZeroPad1d(1)", shape=[2, 3], layout="CW")
    steps = api.case(shape=[2, 3], layout="WC", steps=[EVEN, EVEN])
    assert [each.verdict for each in results(Watching, pasted, steps)] == ["ok", "ok"]
    assert set(seen) == {("NCW", (1, 2, 3)), ("NWC", (1, 2, 3)), ("NWC", (1, 4, 3))}


@pytest.mark.heavy
def test_it_doesnt_inherit_a_newer_key_from_padchecks_own_adapter(plug_in):
    conv = {"op": "conv", "filter": 2}
    verdicts = [result.verdict for result in results(plug_in.Evaluator, CROP, chain(EVEN, conv, conv))]  # fmt: skip
    assert verdicts == ["unsupported", "ok"]


def test_its_repro_is_the_step_that_is_wrong(plug_in):
    with Session(plug_in.Swapping("mine")) as session:
        repro = reproduce(chain(EVEN, UNEVEN), session)
    assert (repro.case.op, repro.case.input, repro.run.reproduces) == ("pad", (0, 1, 2, 0), True)


def test_a_later_step_that_it_lacks_makes_the_chain_unsupported(plug_in):
    made = chain({"op": "pad", "pad": [[-1, 0]]}, {"op": "conv", "filter": 1})
    assert results(plug_in.Asking, made)[0].message == "NumPy has no conv"
