"""A whole sweep: check the chunks, then reduce the failures to findings."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from math import ceil, inf
from time import monotonic

from padcheck.backends.registry import Selection
from padcheck.core.ranges import Ranges
from padcheck.drivers.sweep.agenda import ByTime, InRounds
from padcheck.drivers.sweep.budget import Budget, grace
from padcheck.drivers.sweep.campaign import Campaign
from padcheck.drivers.sweep.checker import Plan
from padcheck.drivers.sweep.cluster import check_on_cluster
from padcheck.drivers.sweep.findings import gathered
from padcheck.drivers.sweep.local import Lanes
from padcheck.drivers.sweep.result import Sweep
from padcheck.drivers.sweep.space import WHOLE, Shard, Space
from padcheck.drivers.sweep.tally import Tally
from padcheck.engine.workers.session import DEFAULT_TIMEOUT
from padcheck.engine.workers.team import default_jobs

CHUNK_CASES = 1024
SLOW_CHUNK_CASES = 128
MOST_DEFAULT_JOBS = 8
"""Each job starts every backend, which takes memory."""
LAST_WAIT = 0.2
LEAST_SHARE = 4.0
"""Seconds. With less, a backend would hardly start, so it is better that some have none."""

Progress = Callable[[str, int, int], None]
"""Takes the stage, and how much of it is done out of how much."""


def run_sweep(
    ranges: Ranges,
    selection: Selection,
    *,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    budget: float | None = None,
    spent: float = 0.0,
    most_checking: float = inf,
    shard: tuple[int, int] | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> Sweep:
    """`spent` is the part of the budget that has gone already, and checking takes at most
    `most_checking` seconds of it.

    Ctrl-C ends the checking and the shrinking, and a second one the confirming. Either way, the
    sweep reports what it has.
    """
    end = monotonic() - spent + (inf if budget is None else budget)
    space, backends = Space(ranges), selection.backends
    length = SLOW_CHUNK_CASES if any(b.slow and b.fuses == 1 for b in backends) else CHUNK_CASES
    own = Shard(*shard) if shard else WHOLE
    total = sum(chunk.stop - chunk.start for chunk in space.chunks(length, own))
    # Backends in step share the reference's work, but in a budget none should wait for another.
    groups = [backends] if budget is None else [[backend] for backend in backends]
    agenda = InRounds if budget is None else ByTime
    campaigns = [Campaign(group, selection.named, agenda(space, length, own)) for group in groups]
    lanes = 1 if total <= length else jobs or min(default_jobs(), MOST_DEFAULT_JOBS)
    plan = Plan(ranges, backends, timeout, shard[1] if shard else 0)
    tell = partial(_tell, progress, campaigns, total)
    schedule = _Schedule(plan, campaigns, lanes, end, most_checking, tell)
    interrupted = False
    try:
        schedule.run(scheduler)
    except KeyboardInterrupt:
        interrupted = True
        schedule.hurry()
    tally = Tally()
    for campaign in campaigns:
        tally.merge(campaign.tally)
    tally.cases = min(_reached(campaigns), default=0)
    for backend in backends:
        backend.facts = tally.facts.get(backend.name, {})
    reductions = [each for campaign in campaigns for each in campaign.reductions.values()]
    return Sweep(
        space=space.describe(),
        ops=ranges.op,
        digest=ranges.digest(),
        has_layers=ranges.layers,
        total=total,
        tally=tally,
        reduction=gathered(reductions, [backend.name for backend in backends]),
        backends=selection.infos(tally.not_started),
        left_out=selection.left_out,
        shard=shard,
        interrupted=interrupted,
        hasty=sum(len(c.reductions[subject].findings) for c in campaigns for subject in c.hasty),
    )


def _reached(campaigns: Sequence[Campaign]) -> list[int]:
    working = [each for each in campaigns if len(each.tally.not_started) < len(each.names)]
    return [each.tally.cases for each in working or campaigns]


def _tell(progress: Progress, campaigns: Sequence[Campaign], total: int) -> None:
    if any(each.is_checking for each in campaigns):
        progress("Checking", sum(each.tally.cases for each in campaigns), total * len(campaigns))
    else:
        done = sum(len(each.reductions) - len(each.hasty) for each in campaigns)
        progress("Confirming", done, sum(len(each.subjects) for each in campaigns))


class _Schedule:
    """Gives each campaign its lanes, and its share of the time that is left when it begins."""

    def __init__(
        self,
        plan: Plan,
        campaigns: list[Campaign],
        lanes: int,
        end: float,
        most_checking: float,
        tell: Callable[[], None],
    ) -> None:
        self.plan, self.campaigns, self.lanes, self.tell = plan, campaigns, lanes, tell
        self.end, self.most_checking = end, most_checking
        self.last_moment = end + grace(end - monotonic())
        self.begun: set[Campaign] = set()

    def run(self, scheduler: str | None) -> None:
        self.tell()
        if not scheduler:
            self._work(self.campaigns)
            return
        for number, campaign in enumerate(self.campaigns):
            if self._begin(campaign, len(self.campaigns) - number):
                check_on_cluster(self.plan, campaign, scheduler, self.tell)
                self._work([campaign])

    def hurry(self) -> None:
        for campaign in self.campaigns:
            campaign.hurry()
        try:
            self._work([each for each in self.campaigns if each in self.begun])
        except KeyboardInterrupt:
            return

    def _begin(self, campaign: Campaign, turns_left: int) -> bool:
        """False if no time is left for it."""
        if campaign in self.begun:
            return True
        left = self.end - monotonic()
        if self.begun and left < LEAST_SHARE / 2 and len(self.begun) >= self.lanes:
            campaign.hurry()
            return False
        share = max(left / turns_left, min(left, LEAST_SHARE), 0)
        campaign.begin(Budget(None if left == inf else share, self.last_moment, self.most_checking))
        self.begun.add(campaign)
        return True

    def _work(self, campaigns: Sequence[Campaign]) -> None:
        """With fewer campaigns than lanes, each has several. Otherwise they take turns."""
        waiting = deque(campaigns)
        teams = min(self.lanes, len(campaigns))
        current: dict[int, Campaign] = {}
        with closing(Lanes(self.plan, self.lanes, sharing=teams < self.lanes)) as lanes:
            while teams:
                for lane in sorted(set(range(self.lanes)) - lanes.tasks.keys()):
                    self._employ(lane, lanes, teams, current, waiting)
                if not lanes.tasks:
                    return
                # A lane keeps its deadline between calls, but one step of its own may be long.
                done = list(lanes.done(max(self.last_moment - monotonic(), 0) + LAST_WAIT))
                if not done:
                    return
                for lane, task, result in done:
                    current[lane % teams].take(task, result)
                self.tell()

    def _employ(
        self,
        lane: int,
        lanes: Lanes,
        teams: int,
        current: dict[int, Campaign],
        waiting: deque[Campaign],
    ) -> None:
        team = lane % teams
        while True:
            if campaign := current.get(team):
                if task := campaign.next_task(lane):
                    lanes.give(lane, task)
                if campaign.running:
                    return
            if not waiting:
                return
            turns_left = ceil(len(waiting) / teams)
            if self._begin(following := waiting.popleft(), turns_left):
                current[team] = following
