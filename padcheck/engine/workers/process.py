"""One worker process, and the pipes to it.

A message is two little-endian lengths (uint32, uint64), a JSON header, and a payload of raw arrays.
The worker gets its setup and answers {facts} or {error}. Then it gets {calls: [{code, fused,
arrays: [[name, dtype, shape, offset]]}]} and answers each call in turn, so that a death or a hang
points at one call: {outputs: [[shape, has_values]]} with float32 values, {unsupported}, or {error}
with an optional {restart}. The pipes are private, so what a framework prints can't reach them.

If its setup has {forks}, it takes calls only after {fork, quick}, which it answers from a new fork
of itself. {end} ends that fork. However a fork ends, the worker then says {died: status}.

If its setup has a {door}, a socket, it takes no calls at all. For each set of files that comes
through the door, a copy of it serves those as a forking worker, and answers {facts, pid}.
"""

from __future__ import annotations

import fcntl
import json
import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from padcheck.backends.backend import Launch
from padcheck.backends.python.python_worker import LENGTHS
from padcheck.engine.workers.memory import MemoryWatch
from padcheck.engine.workers.starting import Files, Spawned, Start

_LOG_BYTES = 2**20
_POLL_SECONDS = 0.25
_QUICKEST_CALL_SECONDS = 5e-5
_FEWEST_GATHERED, _MOST_GATHERED = 8, 400
_SHORT_PAYLOAD = 2**16
_SHORT_HEADER = 48
"""One that gives a single shape comes again and again."""
_parsed_once = lru_cache(maxsize=1024)(json.loads)


class Died(Exception):
    """The worker ended. The message says how."""


class ForkDied(Died):
    """The worker itself lives on, and can fork again."""


class Hung(Exception):
    pass


def how_it_ended(status: int | None, words: list[str]) -> str:
    if status is None:
        return ": ".join(["the worker ended", *words])
    how = f"exit status {status}" if status >= 0 else signal.strsignal(-status) or "a signal"
    return ": ".join([f"the worker ended ({how})", *words])


class Process:
    def __init__(self, launch: Launch, start: Start = Spawned) -> None:
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115  # Closed by close().
        # The mode alone doesn't set this, and the worker would leave a hole after each truncation.
        fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)
        their_requests, self._requests = os.pipe()
        self._replies, their_replies = os.pipe()
        self._received = bytearray()
        self.forks, self.has_fork = bool(launch.setup.get("forks")), False
        self._killing = threading.Lock()
        self._killed = False
        try:
            self._child = start(launch, Files(their_requests, their_replies, self._log.fileno()))
        except OSError as error:
            self._close_files()
            raise Died(f"{launch.command[0]}: {error.strerror}") from None
        finally:
            os.close(their_requests)
            os.close(their_replies)
        os.set_blocking(self._requests, False)
        self._writable, self._readable = selectors.PollSelector(), selectors.PollSelector()
        self._writable.register(self._requests, selectors.EVENT_WRITE)
        self._readable.register(self._replies, selectors.EVENT_READ)

    def greet(self, setup: Mapping[str, Any], timeout: float) -> dict[str, Any]:
        self.send(setup, b"", timeout)
        hello, _ = self.receive(timeout)
        self._child.pid = hello.get("pid", self._child.pid)
        return hello

    def send(self, message: Mapping[str, Any], payload: bytes, timeout: float) -> None:
        header = json.dumps(message, check_circular=False).encode()
        deadline = time.monotonic() + timeout
        self._log.truncate(0)
        header = LENGTHS.pack(len(header), len(payload)) + header
        # Copying a long payload costs more than waking the worker twice.
        for piece in [header, payload] if len(payload) > _SHORT_PAYLOAD else [header + payload]:
            self._write(memoryview(piece), deadline)

    def _write(self, rest: memoryview, deadline: float) -> None:
        while rest:
            self._wait(self._writable, deadline)
            try:
                rest = rest[os.write(self._requests, rest) :]
            except BrokenPipeError:
                raise self._death() from None

    def receive(
        self, timeout: float, memory: int = 0, awaited: int = 1
    ) -> tuple[dict[str, Any], bytes]:
        """With `memory`, a worker that grows by more bytes than that before it answers is ended.

        `awaited` is how many replies are still to come.
        """
        if not (length := self._whole_length()):
            self._let_replies_gather(awaited)
            length = self._read_message(timeout, memory)
        header_ends = LENGTHS.size + LENGTHS.unpack_from(self._received)[0]
        text = self._received[LENGTHS.size : header_ends].decode()
        is_common = len(text) <= _SHORT_HEADER and "outputs" in text
        header = _parsed_once(text) if is_common else json.loads(text)
        payload = bytes(self._received[header_ends:length])
        del self._received[:length]
        if "died" in header:
            self.has_fork = False
            raise ForkDied(how_it_ended(header["died"], self._last_words()))
        return header, payload

    def fork(self, quick: bool, timeout: float) -> None:
        self.send({"fork": True, "quick": quick}, b"", timeout)
        self.receive(timeout)
        self.has_fork = True

    def end_fork(self, timeout: float) -> None:
        if self.has_fork:
            self.send({"end": True}, b"", timeout)
            with suppress(ForkDied):
                while True:
                    self.receive(timeout)

    def _let_replies_gather(self, awaited: int) -> None:
        """Waking for each reply costs both processes about as much as a small call does."""
        if awaited >= _FEWEST_GATHERED and not self._received:
            time.sleep(min(awaited, _MOST_GATHERED) * _QUICKEST_CALL_SECONDS)

    def _whole_length(self) -> int:
        """Of the first message, or 0 until all of it has come."""
        if len(self._received) < LENGTHS.size:
            return 0
        length: int = LENGTHS.size + sum(LENGTHS.unpack_from(self._received))
        return length if length <= len(self._received) else 0

    def _read_message(self, timeout: float, memory: int) -> int:
        deadline = time.monotonic() + timeout
        watch = MemoryWatch(self._child.pid, memory) if memory else None
        while not (length := self._whole_length()):
            self._wait(self._readable, deadline, None if self._received else watch)
            if not (more := os.read(self._replies, 2**16)):
                raise self._death()
            self._received += more
        return length

    def _wait(
        self, selector: selectors.BaseSelector, deadline: float, watch: MemoryWatch | None = None
    ) -> None:
        while not selector.select(min(_POLL_SECONDS, max(deadline - time.monotonic(), 0))):
            if self._child.poll() is not None:  # A process that it forked may hold the pipe open.
                raise self._death()
            if time.monotonic() >= deadline:
                raise Hung
            if watch and watch.is_exceeded():
                self.kill()
                raise Died(f"the worker {watch}")
            if os.fstat(self._log.fileno()).st_size > _LOG_BYTES:
                self._log.truncate(0)

    def _death(self) -> Died:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(2)
        self.kill()
        return Died(how_it_ended(self._child.wait(), self._last_words()))

    def _last_words(self) -> list[str]:
        """The last line in the log, if any, that isn't part of a C++ stack trace."""
        log = self._log.fileno()
        tail = os.pread(log, 4000, max(os.fstat(log).st_size - 4000, 0)).decode(errors="replace")
        lines = [line.strip() for line in tail.splitlines()]
        return [line[-400:] for line in lines if line and not line.startswith(("***", "@"))][-1:]

    def kill(self) -> None:
        """Ends the worker and all that it started. Safe from any thread."""
        with self._killing:
            if not self._killed:
                self._killed = True
                self._child.end()

    def close(self) -> None:
        self.kill()
        self._child.wait()
        self._close_files()

    def _close_files(self) -> None:
        os.close(self._requests)
        os.close(self._replies)
        self._log.close()
