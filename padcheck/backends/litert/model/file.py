"""LiteRT's .tflite files, read without LiteRT."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from mmap import ACCESS_READ, mmap
from pathlib import Path

from padcheck.backends.litert.model.graph import subgraphs_of
from padcheck.backends.litert.model.walk import Outline, Walk
from padcheck.backends.model import (
    BINARY_BYTES,
    Layers,
    Model,
    ModelFormat,
    ModelInput,
    Shape,
    Value,
)
from padcheck.core.text import counted


class TfliteModel(Model):
    channels_last = True
    backend = "litert"

    def __init__(self, content: bytes | mmap) -> None:
        self.main, *self.others = map(Outline, subgraphs_of(content))
        self.fed = {index: self.main.graph.tensors[index] for index in self.main.graph.inputs}
        self.inputs = [
            ModelInput(t.name, tuple("" if a in t.dynamic else n for a, n in enumerate(t.shape)))
            for t in self.fed.values()
        ]

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        layers = Layers()
        walks = [Walk(self.main, layers, always_runs=True)]
        walks[0].run({i: layers.enter(t.name, Value(shapes[t.name])) for i, t in self.fed.items()})
        as_stored = all(shapes[each.name][1:] == each.shape[1:] for each in self.fed.values())
        # Branches, loop bodies and further signatures have only their stored shapes to go by.
        lost = Value(lost_at="a subgraph's input, whose stored shape is for another size")
        for other in self.others:
            walks.append(Walk(other, layers, always_runs=False))
            walks[-1].run({} if as_stored else dict.fromkeys(other.graph.inputs, lost))
        layers.notes += _notes([each for walk in walks for each in walk.own.lost])
        return layers


def _notes(lost: Sequence[tuple[str, str]]) -> list[str]:
    notes = []
    for how in dict.fromkeys(how for _, how in lost):
        first, *others = [name for name, its in lost if its == how]
        layers = (
            f"{first} and {counted(len(others), 'other layer')} are" if others else f"{first} is"
        )
        notes.append(f"{layers} run {how}, so LiteRT's kernel for that isn't checked.")
    return notes


def _read(path: Path) -> Model:
    with path.open("rb") as file:
        return TfliteModel(mmap(file.fileno(), 0, access=ACCESS_READ))


LITERT_FORMATS = {".tflite": ModelFormat(_read, BINARY_BYTES)}
