"""Makes SIGTERM and SIGHUP end a command as Ctrl-C does: workers stop, and a sweep reports."""

from __future__ import annotations

import signal
import time
from types import FrameType

ECHO_SECONDS = 1.0
"""One request often comes twice: `timeout` signals the process, and then its group."""


class Interruptions:
    def __init__(self) -> None:
        self._number: int = signal.SIGINT
        self._time = float("-inf")

    @property
    def exit_status(self) -> int:
        return 128 + self._number

    def listen(self) -> None:
        """A signal that the caller ignores, as nohup does SIGHUP, stays ignored."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                signal.signal(number, self._interrupt)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if time.monotonic() - self._time > ECHO_SECONDS:
            self._number, self._time = number, time.monotonic()
            raise KeyboardInterrupt
