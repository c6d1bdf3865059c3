"""Spreads a sweep's chunks over a Dask cluster, whose workers have padcheck and the backends."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from padcheck.core.errors import BadInput
from padcheck.drivers.sweep.campaign import Campaign
from padcheck.drivers.sweep.checker import Check, Checker, Plan
from padcheck.drivers.sweep.space import Space
from padcheck.drivers.sweep.tally import Tally

CONNECT_SECONDS = 10
WORKER_SECONDS = 120

_checkers: dict[tuple[str, int], Checker] = {}
"""On a Dask worker: by sweep and thread, so that frameworks start once."""


def _check(sweep: str, plan: Plan, task: Check) -> tuple[Check, Tally]:
    key = sweep, threading.get_ident()
    if key not in _checkers:
        _checkers[key] = Checker(Space(plan.ranges), list(map(plan.session_of, task.backends)))
    return task, _checkers[key].check(task)


def _finish(sweep: str) -> None:
    for key in [key for key in _checkers if key[0] == sweep]:
        for session in _checkers.pop(key).sessions:
            session.abort()


def check_on_cluster(
    plan: Plan, campaign: Campaign, address: str, tell: Callable[[], None]
) -> None:
    """Dask runs a lost worker's chunks again elsewhere, and each result is taken once."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise BadInput("--scheduler needs Dask; pip install 'dask[distributed]'") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"--scheduler: can't reach {address} ({error}); check the address") from None
    sweep = uuid.uuid4().hex
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            running = distributed.as_completed(loop=client.loop)
            while True:
                # A short queue keeps memory flat, and lets a budget end the sweep on time.
                room = 2 * max(sum(client.nthreads().values()), 1)
                while running.count() < room and (task := campaign.next_check()):
                    running.add(client.submit(_check, sweep, plan, task, pure=False))
                if running.is_empty():
                    return
                campaign.take(*next(running).result())
                tell()
        except (TimeoutError, distributed.KilledWorker) as error:
            raise BadInput(f"--scheduler: the cluster couldn't run the sweep: {error}") from None
        finally:
            with suppress(OSError):
                client.run(_finish, sweep, on_error="ignore")
