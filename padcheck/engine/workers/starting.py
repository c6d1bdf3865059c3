"""The two ways in which a worker comes to be: as a new process, or as a copy of another worker."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

from padcheck.backends.backend import NO_TELEMETRY, Launch


class Files(NamedTuple):
    """The worker's own ends."""

    requests: int
    replies: int
    log: int


class Child(Protocol):
    pid: int

    def poll(self) -> int | None: ...

    def wait(self, timeout: float | None = None) -> int | None: ...

    def end(self) -> None:
        """With all that it started. It is called only once."""


Start = Callable[[Launch, Files], Child]


class Spawned(subprocess.Popen[bytes]):
    def __init__(self, launch: Launch, files: Files) -> None:
        door = [launch.setup["door"]] if "door" in launch.setup else []
        super().__init__(
            [*launch.command, str(files.requests), str(files.replies)],
            env={**os.environ, **launch.env, **NO_TELEMETRY},
            stdin=subprocess.DEVNULL,
            stdout=files.log,
            stderr=files.log,
            pass_fds=(files.requests, files.replies, *door),
            # A group of its own, so that its helpers end with it, and Ctrl-C is ours to handle.
            start_new_session=True,
        )

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)


class Copy:
    """It is another process's child, so only its pipe shows that it has ended, and not how.

    It ends itself when its lifeline closes, which also happens if this process is killed.
    """

    def __init__(self, door: socket.socket, launch: Launch, files: Files) -> None:
        self.pid = 0
        """Until it has answered."""
        self._lifeline, theirs = socket.socketpair()
        with theirs:
            try:
                socket.send_fds(door, [b"."], [*files, theirs.fileno()])
            except OSError:
                self.end()
                raise

    def poll(self) -> None:
        return None

    def wait(self, timeout: float | None = None) -> None:
        return None

    def end(self) -> None:
        self._lifeline.close()
