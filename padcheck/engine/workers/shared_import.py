"""A worker that only imports a framework, and makes a copy of itself for each session that asks."""

from __future__ import annotations

import socket
from collections.abc import Mapping
from contextlib import suppress

from padcheck.backends.backend import Backend
from padcheck.engine.workers.process import Died, Hung, Process
from padcheck.engine.workers.worker import START_TIMEOUT, forking_launch


class SharedImport:
    def __init__(self, backend: Backend, env: Mapping[str, str]) -> None:
        """`env` is what a session's own worker would inherit."""
        self._backend, self._env = backend, env
        self.door, self._inside = socket.socketpair()
        """For `Session`, in this process or another."""
        self._process: Process | None = None

    def start(self) -> None:
        """Doesn't wait for the import. If that fails, each session's own worker will say why."""
        if self._inside.fileno() < 0:
            return
        launch = forking_launch(self._backend)
        with self._inside, suppress(Died, Hung):
            setup = {**launch.setup, "door": self._inside.fileno()}
            self._process = Process(launch._replace(env={**self._env, **launch.env}, setup=setup))
            self._process.send(setup, b"", START_TIMEOUT)

    def close(self) -> None:
        self.door.close()
        self._inside.close()
        if self._process:
            self._process.close()
