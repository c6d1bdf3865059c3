"""The two ways in which a worker comes to be: as a new process, or as a copy of another worker."""

from __future__ import annotations

import os
import socket
import subprocess
from collections.abc import Callable
from typing import NamedTuple, Protocol

from padcheck.backends.backend import NO_TELEMETRY, Launch


class Files(NamedTuple):
    """The worker's own ends."""

    requests: int
    replies: int
    log: int


class Child(Protocol):
    pid: int
    """Also that of its process group."""

    def poll(self) -> int | None: ...

    def wait(self, timeout: float | None = None) -> int | None: ...


Start = Callable[[Launch, Files], Child]


def spawned(launch: Launch, files: Files) -> Child:
    door = [launch.setup["door"]] if "door" in launch.setup else []
    return subprocess.Popen(
        [*launch.command, str(files.requests), str(files.replies)],
        env={**os.environ, **launch.env, **NO_TELEMETRY},
        stdin=subprocess.DEVNULL,
        stdout=files.log,
        stderr=files.log,
        pass_fds=(files.requests, files.replies, *door),
        # A group of its own, so that its helpers end with it, and Ctrl-C is ours to handle.
        start_new_session=True,
    )


class Copy:
    """It is another process's child, so only its pipe shows that it has ended, and not how."""

    def __init__(self, door: socket.socket, launch: Launch, files: Files) -> None:
        self.pid = 0
        """Until it has answered."""
        socket.send_fds(door, [b"."], files)

    def poll(self) -> None:
        return None

    def wait(self, timeout: float | None = None) -> None:
        return None
