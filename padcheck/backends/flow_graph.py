"""Walks and rebuilds a model's flows, each of which comes after those that it reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from padcheck.backends.flow import Flow

Readers = Mapping[Flow, list[Flow]]


def readers_in(flows: Iterable[Flow]) -> Readers:
    """A flow that nothing reads has an empty list."""
    readers = defaultdict(list)
    for flow in flows:
        for source in dict.fromkeys(flow.inputs):
            readers[source].append(flow)
    return readers


def reached(starts: Iterable[Flow], onward: Callable[[Flow], Iterable[Flow]]) -> set[Flow]:
    waiting = list(starts)
    found = set(waiting)
    while waiting:
        new = set(onward(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def with_changes(flows: Iterable[Flow], changed: Mapping[Flow, Flow]) -> list[Flow]:
    """A flow holds its inputs, so all that follow a changed one are made anew."""
    new: dict[Flow, Flow] = {}
    for flow in flows:
        own = changed.get(flow, flow)
        inputs = tuple(new[source] for source in own.inputs)
        new[flow] = own if inputs == own.inputs else replace(own, inputs=inputs)
    return list(new.values())
