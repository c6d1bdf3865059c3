"""The processes that do a sweep's tasks on this machine. Each has its own framework workers.

The first is a plain subprocess: forking is unsafe in a caller that has threads, and
multiprocessing's other methods import the caller's main script again. It forks the others.
"""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from math import inf
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import cloudpickle

from padcheck.core.errors import BadInput
from padcheck.drivers.sweep.checker import Plan
from padcheck.drivers.sweep.tally import Tally
from padcheck.drivers.sweep.tasks import Confirmed, Sweeper, Task
from padcheck.engine.workers.shared_import import SharedImport

_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}

Done = tuple[int, Task, Tally | Confirmed]
"""A lane, its task and the result."""


class Lanes:
    """Each lane does one task at a time. A single lane is this process itself."""

    def __init__(self, plan: Plan, count: int, sharing: bool) -> None:
        """With `sharing`, several lanes will need each backend, and it is imported once for all."""
        self.plan, self.count = plan, count
        self.tasks: dict[int, Task] = {}
        self._own = Sweeper(plan) if count == 1 else None
        self._first: subprocess.Popen[bytes] | None = None
        self._connections: list[Connection] = []
        self._imports = {
            each.name: SharedImport(each, _environment())
            for each in plan.backends
            if sharing and each.forks_safely
        }

    def give(self, lane: int, task: Task) -> None:
        self.tasks[lane] = task
        if self._own:
            return
        for name in self._imports.keys() & task.backends:
            self._imports[name].start()
        if self._first is None:
            doors = {name: shared.door.fileno() for name, shared in self._imports.items()}
            self._first, self._connections = _start(self.count, doors.values())
            for connection in self._connections:
                connection.send((self.plan, doors))
        self._connections[lane].send(task)

    def done(self, seconds: float = inf) -> Iterator[Done]:
        """Waits for at least one task. Another process's is waited for only so long."""
        if self._own:
            task = self.tasks.pop(0)
            yield 0, task, self._own.do(task)
            return
        lanes: dict[Any, int] = {self._connections[lane]: lane for lane in self.tasks}
        for lane in [
            lanes[connection] for connection in wait(lanes, None if seconds == inf else seconds)
        ]:
            yield lane, self.tasks.pop(lane), _receive(self._connections[lane])

    def close(self) -> None:
        if self._own:
            self._own.close()
        if self._first:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._first.pid, signal.SIGTERM)
            for connection in self._connections:
                connection.close()
            self._first.wait()
        for shared in self._imports.values():
            shared.close()


def _environment() -> dict[str, str]:
    return _ONE_THREAD | dict(os.environ)


def _start(count: int, doors: Iterable[int]) -> tuple[subprocess.Popen[bytes], list[Connection]]:
    ours, theirs = zip(*[socket.socketpair() for _ in range(count)], strict=True)
    home = str(Path(__file__).parents[3])
    # Imports and chunks make many objects, and almost no cycles.
    start = f"import gc, sys; gc.set_threshold(250_000); sys.path.append({home!r}); "
    start += f"from {__name__} import serve; gc.freeze(); serve()"
    with ExitStack() as stack:
        files = [stack.enter_context(each).fileno() for each in theirs]
        first = subprocess.Popen(
            [sys.executable, "-P", "-c", start, *map(str, files)],
            env=_environment(),
            stdin=subprocess.DEVNULL,
            pass_fds=[*files, *doors],
            start_new_session=True,
        )
    return first, [Connection(each.detach()) for each in ours]


def _receive(connection: Connection) -> Tally | Confirmed:
    try:
        result: Tally | Confirmed | BadInput = connection.recv()
    except (EOFError, OSError):
        raise BadInput("a sweep process ended early; if memory ran out, use fewer --jobs") from None
    if isinstance(result, BadInput):
        raise result
    return result


def _sweeper(plan: Plan, doors: dict[str, int]) -> Sweeper:
    return Sweeper(plan, {name: socket.socket(fileno=door) for name, door in doors.items()})


def serve() -> None:
    """The first lane outlasts the others, so that whoever waits for it has waited for all."""
    own, *others = map(int, sys.argv[1:])
    forks = []
    while others:
        file = others.pop()
        if (pid := os.fork()) == 0:
            for unused in (own, *others):
                os.close(unused)
            return _serve_lane(Connection(file))
        os.close(file)
        forks.append(pid)
    try:
        with Connection(own) as connection:
            _serve_lane(connection)
    finally:
        for pid in forks:
            os.waitpid(pid, 0)


def _serve_lane(connection: Connection) -> None:
    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.exit()

    signal.signal(signal.SIGTERM, stop)
    with suppress(EOFError, ConnectionError), closing(_sweeper(*connection.recv())) as sweeper:
        while True:
            result: object
            try:
                result = sweeper.do(connection.recv())
            except BadInput as problem:
                result = problem
            # A diagnosis may hold a layer that was made on the spot, which pickle can't name.
            connection.send_bytes(cloudpickle.dumps(result))
