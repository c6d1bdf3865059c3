"""A worker that makes its calls in forks of itself."""

import numpy as np
from helpers import case, write

from padcheck.backends.kernel.adapter import Kernel
from padcheck.engine.workers.session import Session

SOURCE = """
import os, numpy as np
calls = []
def f(case, x, weights):
    calls.append(case.name)
    if case.name == "chatty":
        os.write(2, b"a warning\\n" * 20)
    if case.name == "abort" or (case.name == "second" and len(calls) > 1):
        os.write(2, b"so long\\n")
        os.abort()
    return np.array([[[os.getppid(), len(calls), "QUICK" in os.environ]]])
"""


class Forking(Kernel):
    forks_safely = True

    def launch(self, quick):
        launch = super().launch(quick)
        return launch._replace(setup={**launch.setup, "quick": "import os; os.environ['QUICK']=''"})


def session_in(folder, quick):
    write(folder / "k.py", SOURCE)
    return Session(Forking("mine", path=folder / "k.py", function="f"), quick=quick, forking=True)


def run(session, *names):
    cases = [case("max_pool", [3], filter=1, stride=1, name=name) for name in names]
    return session.run([(each, each.tensors()) for each in cases])


def seen(outcome):
    """The worker's id, how many calls its fork has made, and whether it has the quick settings."""
    return tuple(np.ravel(outcome.values))


def test_a_crash_or_a_fresh_start_keeps_the_worker(tmp_path):
    with session_in(tmp_path, quick=False) as session:
        first, crash, after, second = run(session, "a", "abort", "b", "second")
        worker = seen(first)[0]
        assert crash.status == "crash"
        assert crash.message.endswith("so long")
        # The last call dies only after another, so a fresh fork's answer counts.
        assert seen(after) == seen(second) == (worker, 1, False)
        session.freshen()
        assert list(map(seen, run(session, "c", "d"))) == [(worker, 1, False), (worker, 2, False)]


def test_what_an_earlier_call_printed_leaves_no_trace_in_a_crashs_message(tmp_path):
    with session_in(tmp_path, quick=False) as session:
        run(session, "chatty")
        (crash,) = run(session, "abort")
        (alone,) = run(session, "abort")
    assert crash.message.endswith(": so long")
    assert crash.message == alone.message


def test_a_sweeps_settings_end_with_its_fork(tmp_path):
    with session_in(tmp_path, quick=True) as session:
        (quick,) = run(session, "a")
        session.use_settings(quick=False)
        (usual,) = run(session, "a")
    assert seen(quick)[1:] == (1, True)
    assert seen(usual) == (seen(quick)[0], 1, False)
