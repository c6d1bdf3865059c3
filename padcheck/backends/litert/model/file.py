"""LiteRT's .tflite files, read without LiteRT."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from mmap import ACCESS_READ, mmap
from pathlib import Path

from padcheck.backends.litert.model.graph import subgraphs_of
from padcheck.backends.litert.model.walk import Outline, Reading, Walk
from padcheck.backends.model import (
    Layers,
    Model,
    ModelInput,
    Shape,
    Value,
)
from padcheck.backends.model_pads import IntegerPads
from padcheck.core.text import counted


class TfliteModel(Model):
    channels_last = True
    backend = "litert"

    def __init__(self, content: bytes | mmap) -> None:
        self.outlines = list(map(Outline, subgraphs_of(content)))
        main = self.outlines[0].graph
        self.fed = {index: main.tensors[index] for index in main.inputs}
        self.inputs = [
            ModelInput(t.name, tuple("" if a in t.dynamic else n for a, n in enumerate(t.shape)))
            for t in self.fed.values()
        ]

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        reading = Reading(self.outlines)
        layers = reading.layers
        fed = {i: layers.enter(each.name, Value(shapes[each.name])) for i, each in self.fed.items()}
        Walk(reading, 0, is_sure=True).run(fed)
        as_stored = all(shapes[each.name][1:] == each.shape[1:] for each in self.fed.values())
        # Branches, loop bodies and further signatures have only their stored shapes to go by.
        lost = Value(lost_at="a subgraph's input, whose stored shape is for another size")
        for number, other in enumerate(self.outlines):
            if number not in reading.walked:
                fed = {} if as_stored else dict.fromkeys(other.graph.inputs, lost)
                Walk(reading, number, is_sure=False).run(fed)
        IntegerPads(layers).settle()
        layers.notes += _notes(reading.lost)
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


def from_file(path: Path) -> Model:
    with path.open("rb") as file:
        return TfliteModel(mmap(file.fileno(), 0, access=ACCESS_READ))
