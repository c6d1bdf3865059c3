"""Spreads a sweep's chunks over processes on this machine. Each has its own framework workers.

They are plain subprocesses: forking is unsafe in a caller that has threads, and multiprocessing's
other methods import the caller's main script again.
"""

from __future__ import annotations

import gc
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from padcheck.core.errors import BadInput
from padcheck.drivers.sweep.checker import Checker, Plan
from padcheck.drivers.sweep.space import Chunk
from padcheck.drivers.sweep.tally import Tally

_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


def check_locally(plan: Plan, chunks: Iterator[Chunk], jobs: int) -> Generator[Tally, None, None]:
    first = list(islice(chunks, jobs))
    if len(first) < 2:
        with closing(Checker(plan)) as checker:
            yield from map(checker.check, chain(first, chunks))
        return
    children: dict[Any, subprocess.Popen[bytes]] = {}
    try:
        for chunk in first:
            connection, child = _start()
            children[connection] = child
            connection.send(plan)
            connection.send(chunk)
        busy = list(children)
        while busy:
            ready: list[Any] = wait(busy)
            for connection in ready:
                tally = _receive(connection)
                if (chunk_after := next(chunks, None)) is None:
                    busy.remove(connection)
                else:
                    connection.send(chunk_after)
                yield tally
    finally:
        for child in children.values():
            child.terminate()
        for connection, child in children.items():
            connection.close()
            child.wait()


def _start() -> tuple[Connection, subprocess.Popen[bytes]]:
    ours, theirs = socket.socketpair()
    home = str(Path(__file__).parents[3])
    start = f"import sys; sys.path.append({home!r}); from {__name__} import serve; serve()"
    with theirs:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", start, str(theirs.fileno())],
            env=_ONE_THREAD | dict(os.environ),
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    return Connection(ours.detach()), child


def _receive(connection: Connection) -> Tally:
    try:
        tally: Tally = connection.recv()
    except (EOFError, OSError):
        raise BadInput("a sweep process ended early; if memory ran out, use fewer --jobs") from None
    return tally


def serve() -> None:
    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.exit()

    signal.signal(signal.SIGTERM, stop)
    gc.set_threshold(50_000)  # A chunk makes many objects and almost no cycles.
    connection = Connection(int(sys.argv[1]))
    with suppress(EOFError, ConnectionError), closing(Checker(connection.recv())) as checker:
        while True:
            connection.send(checker.check(connection.recv()))
