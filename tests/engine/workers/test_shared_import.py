"""Sessions whose workers are copies of one that imported the framework."""

import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest
from helpers import case, needs, padcheck, write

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
    shared = SharedImport(backend, {})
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


def test_a_copy_outlives_the_shared_worker_and_the_next_imports_for_itself(tmp_path):
    sharing, session = shared_in(tmp_path)
    with sharing, session(quick=True) as one:
        fork, copy, _ = seen(one)
        shared = psutil.Process(copy).parent()
        shared.kill()
        assert soon_ended([shared.pid])
        assert seen(one) == [fork, copy, 2]
        one.close()
        assert soon_ended([fork, copy])
        assert seen(one)[2] == 1
    assert (tmp_path / "imports").read_text() == ".."


@pytest.mark.heavy
def test_a_sweeps_lanes_share_one_import(tmp_path):
    needs("onnxruntime")
    python = write(
        tmp_path / "python", f'#!/bin/sh\necho >> "$0.starts"\nexec {sys.executable} "$@"\n'
    )
    python.chmod(0o755)
    space = write(
        tmp_path / "s.yaml", "{op: conv, size: 4..8, dilation: 1, pad: [valid, [1, 1], [0, 1]]}"
    )
    done = padcheck("sweep", "-b", f"onnxruntime@{python}", "--space", space, "--jobs", 3)
    assert "Covered all 1,440 cases" in done.stdout
    assert (tmp_path / "python.starts").read_text() == "\n"


@pytest.mark.parametrize(
    ("source", "reason"),
    [("raise ValueError('no licence')", "no licence"), ("import os; os._exit(3)", "exit status 3")],
)
def test_an_import_that_fails_is_reported_as_without_sharing(tmp_path, source, reason):
    sharing, session = shared_in(tmp_path, source)
    with sharing, session() as one, pytest.raises(CannotStart, match=reason):
        one.start()
