"""Sessions whose workers are copies of one that imported the framework."""

import time
from contextlib import closing

import numpy as np
import psutil
import pytest
from helpers import case, write

from padcheck.backends.kernel.adapter import Kernel
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.shared_import import SharedImport
from padcheck.engine.workers.worker import CannotStart

SOURCE = """
import os, pathlib, time, numpy as np
with pathlib.Path(__file__).with_name("imports").open("a") as imports:
    imports.write(".")
calls = []
def f(case, x, weights):
    calls.append(case.name)
    os.write(2, f"in {case.name}\\n".encode())
    if case.name == "abort":
        os.abort()
    time.sleep(600 * (case.name == "hang"))
    return np.array([[[os.getpid(), os.getppid(), len(calls)]]])
"""


class Forking(Kernel):
    forks_safely = True


def shared_in(folder, source=SOURCE):
    backend = Forking("mine", path=write(folder / "k.py", source), function="f")
    shared = SharedImport(backend)
    shared.start()
    return closing(shared), lambda **more: Session(backend, forking=True, door=shared.door, **more)


def ask(session, name):
    made = case("max_pool", [3], filter=1, stride=1, name=name)
    return session.ask(made, made.tensors())


def seen(session):
    """The ids of the fork and of its worker, and how many calls the fork has made."""
    return np.ravel(ask(session, "a").values).astype(int).tolist()


def soon_ended(pids):
    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 20
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(is_running, pids))


def test_sessions_share_the_import_and_nothing_else(tmp_path):
    sharing, session = shared_in(tmp_path)
    with sharing, session() as one, session() as other:
        first, second = seen(one), seen(other)
        assert (first[2], second[2]) == (1, 1)
        assert ask(one, "abort").message.endswith(": in abort")
        assert seen(other) == [*second[:2], 2]
        one.close()
        assert soon_ended(first[:2])
        assert seen(other) == [*second[:2], 3]
    assert (tmp_path / "imports").read_text() == "."


def test_a_hang_costs_no_second_import(tmp_path):
    sharing, session = shared_in(tmp_path)
    with sharing, session() as one:
        hung = seen(one)
        with one.waiting(0.2):
            assert ask(one, "hang").status == "timeout"
        assert seen(one)[2] == 1
        assert soon_ended(hung[:2])
    assert (tmp_path / "imports").read_text() == "."


def test_a_copy_ends_with_the_shared_worker_and_the_session_goes_on_alone(tmp_path):
    sharing, session = shared_in(tmp_path)
    with session() as one:
        with sharing:
            copy, one._door = seen(one), one._door.dup()
        with one._door:
            assert soon_ended(copy[:2])
            assert seen(one)[2] == 1
    assert (tmp_path / "imports").read_text() == ".."


@pytest.mark.parametrize(
    ("source", "reason"),
    [("raise ValueError('no licence')", "no licence"), ("import os; os._exit(3)", "exit status 3")],
)
def test_an_import_that_fails_is_reported_as_without_sharing(tmp_path, source, reason):
    sharing, session = shared_in(tmp_path, source)
    with sharing, session() as one, pytest.raises(CannotStart, match=reason):
        one.start()
