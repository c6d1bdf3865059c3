"""However a sweep joins its calls and shares their inputs, each ends as it does alone."""

import numpy as np
import pytest
from helpers import case, needs

from padcheck.backends.call import Call
from padcheck.backends.registry import backend_from
from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.batching import Batcher, Job, kind_of_call
from padcheck.drivers.sweep.rows import rows_of
from padcheck.drivers.sweep.space import Space
from padcheck.engine.workers.session import Session
from padcheck.ops.registry import traits_of

pytestmark = pytest.mark.heavy


class Counting(Session):
    lone_outputs = 0

    def call(self, calls):
        for outcome in super().call(calls):
            self.lone_outputs += outcome.status == "output"
            yield outcome


def sweeping(name):
    needs(name)
    return Counting(backend_from(name), quick=True, forking=True)


def job_of(session, made):
    kind = kind_of_call(made.op, traits_of(made), made.has_output)
    return Job(session.spell_one(made, made.tensors()), kind)


def assert_ends_as_alone(jobs, plain):
    for job, alone in zip(jobs, plain.call([job.call for job in jobs]), strict=True):
        assert (job.outcome.status, job.outcome.shape) == (alone.status, alone.shape)
        if alone.values is not None:
            np.testing.assert_array_equal(job.outcome.values, alone.values)


def test_twins_at_a_rank_that_is_accepted_are_joined_though_the_first_is_refused(session_of):
    with sweeping("onnxruntime") as session:
        batcher, lone_outputs = Batcher(session), []
        for first in (3, 9):
            rows = [
                [
                    job_of(session, case("resize", shape, method="cubic", size=size))
                    for shape, size in (([n], [2 * n]), ([1, n], [1, 2 * n]))
                ]
                for n in range(first, first + 6)
            ]
            batcher.run(rows)
            lone_outputs.append(session.lone_outputs)
    assert [[job.outcome.status for job in row] for row in rows] == [["error", "output"]] * 6
    assert lone_outputs == [6, 6]
    assert_ends_as_alone([job for row in rows for job in row], session_of("onnxruntime"))


def test_a_call_that_fails_as_it_runs_is_refused_and_spoils_no_other_on_openvino(session_of):
    fitting = [case("pool_unpool", [size], filter=2, stride=2) for size in (2, 4, 6, 8)]
    # The unpool guesses a size of 6, and the last maximum is the seventh cell.
    outside = case("pool_unpool", [7], filter=1, stride=3, pad=[[0, 1]])
    with sweeping("openvino") as session:
        jobs = [job_of(session, made) for made in (*fitting, outside, *fitting)]
        Batcher(session).run([[job] for job in jobs])
    assert jobs.pop(len(fitting)).outcome.status == "error"
    assert_ends_as_alone(jobs, session_of("openvino"))


def test_a_call_that_is_known_to_be_slow_and_a_hang_say_nothing_of_each_other():
    slow = case("resize", [4, 48, 8], layout="DHW", method="cubic", scale=2)
    with sweeping("openvino") as session:
        hurried, patient = job_of(session, slow), job_of(session, slow)
        batcher = Batcher(session)
        with session.waiting(0.001):
            batcher.run([[hurried]])
        assert (hurried.outcome.status, batcher.hung) == ("timeout", set())
        batcher.hung.add(patient.kind.broadly)
        with session.waiting(30):
            batcher.run([[patient]])
    assert patient.outcome.status == "output"


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_quick_sessions_give_what_default_ones_do(session_of, dtype):
    ranges = {"size": (5, 8), "filter": (2, 3), "stride": (2,), "dilation": (1,), "rank": (2,)}
    space = Space(Ranges(op=("conv", "avg_pool"), mixed=False, dtype=(dtype,), **ranges))
    rows = [row for chunk in space.chunks(1024) for row in rows_of(space, chunk)]
    with sweeping("onnxruntime") as session:
        jobs = [[job_of(session, made) for made in row.cases] for row in rows]
        Batcher(session).run(jobs)
    assert_ends_as_alone([job for row in jobs for job in row], session_of("onnxruntime"))


def test_a_quick_session_keeps_the_options_that_its_caller_gives():
    code = (
        "options = onnxruntime.SessionOptions()\noptions.intra_op_num_threads = 2\n"
        "session = onnxruntime.InferenceSession(model.tobytes(), sess_options=options)\n"
        "y = [session.get_session_options().intra_op_num_threads]"
    )
    with sweeping("onnxruntime") as session:
        model = session.backend.fuse([session.backend.trial_call()]).arrays["model"]
        (outcome,) = session.call([Call(code, {"model": model})])
    assert outcome.values.tolist() == [2]


def test_a_sweep_leaves_openvino_free_to_use_any_core():
    with sweeping("openvino") as session:
        model = session.backend.fuse([session.backend.trial_call()]).arrays["model"]
        code = "y = [compiled(model.tobytes()).get_property('ENABLE_CPU_PINNING')]"
        (outcome,) = session.call([Call(code, {"model": model})])
    assert outcome.values.tolist() == [0]
