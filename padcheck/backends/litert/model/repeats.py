"""Keras's UpSampling layers, which reach a file as reshapes around TILE."""

from __future__ import annotations

from math import prod

from padcheck.backends.litert.model.codes import RESHAPES, TILES
from padcheck.backends.litert.model.graph import Operator, Subgraph
from padcheck.backends.model import Shape
from padcheck.core.case import Keys


def repeats_in(graph: Subgraph) -> list[list[Operator]]:
    """Each run starts with the reshape before its first TILE, and ends with that after its last."""
    runs = []
    taken: set[int] = set()
    for first in graph.operators:
        if first.op not in RESHAPES or not first.inputs or first.place in taken:
            continue
        run = [first]
        while (later := graph.only_reader(run[-1])) and later.op in (*RESHAPES, *TILES):
            run.append(later)
        tiles = [place for place, operator in enumerate(run) if operator.op in TILES]
        if tiles and tiles[-1] + 1 < len(run):
            runs.append(run[tiles[0] - 1 : tiles[-1] + 2])
        taken.update(operator.place for operator in run)
    return runs


def as_resize(run: list[Operator], shapes: list[Shape]) -> Keys | None:
    """`shapes` has the run's input, and then each result. None unless it repeats whole pixels."""
    first, last = shapes[0], shapes[-1]
    if not 3 <= len(first) == len(last) <= 5:
        return None
    grown = list(first)
    for operator, before, after in zip(run, shapes, shapes[1:], strict=False):
        if operator.op not in TILES:
            continue
        if len(before) != len(after):
            return None
        for place in (place for place, cells in enumerate(before) if cells != after[place]):
            # It repeats each run of cells that lies after this axis.
            fitting = [
                axis
                for axis in range(1, len(first) - 1)
                if prod(grown[axis + 1 :]) == prod(before[place + 1 :])
                and grown[axis] * after[place] == last[axis]
            ]
            if before[place] != 1 or not fitting:
                return None
            grown[fitting[0]] *= after[place]
    if tuple(grown) != last:
        return None
    image = {"shape": list(first), "layout": f"N{'DHW'[2 - len(first) :]}C"}
    rule = {"method": "nearest", "coordinates": "asymmetric", "nearest": "floor"}
    return {"op": "resize", **image, "size": list(last[1:-1]), **rule}
