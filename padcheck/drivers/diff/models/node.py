"""One of a model's window layers, with the pads and crops that belong to it."""

from __future__ import annotations

from dataclasses import dataclass
from math import prod

from padcheck.backends.flow import Flow
from padcheck.backends.flow_axes import (
    Places,
    is_pad,
)
from padcheck.core.compound import Compound
from padcheck.core.text import shape_text


@dataclass(frozen=True, eq=False)
class Node:
    """A window layer, or pads and crops that serve none."""

    compound: Compound
    flow: Flow
    """The layer's own, or the last of the pads and crops."""
    parts: tuple[Flow, ...]
    """Every op that the compound stands for, in order."""
    places: Places
    """Of the spatial axes in the first part's input."""
    shared: tuple[str, ...] = ()
    """The names of its pads and crops that serve other ops too."""

    @property
    def name(self) -> str:
        return self.flow.node

    @property
    def entry(self) -> Flow:
        return self.parts[0].inputs[0]

    @property
    def is_layer(self) -> bool:
        """Whether the model's reader counts it. A slice or a mean may be just arithmetic."""
        return any(part.keys for part in self.parts)

    @property
    def only_crops(self) -> bool:
        return not self.compound.main and not any(t.adds_cells for t in self.compound.before)

    @property
    def pad_rounding(self) -> float:
        """How far a pad's value may be from the one that was meant, since it is quantised."""
        quants = [part.keys.get("quant") for part in self.parts if part.keys and is_pad(part)]
        return max((quant["scale"] / 2 for quant in quants if quant), default=0.0)

    @property
    def text(self) -> str:
        return f"{self.compound.text()}, on {shape_text(self.compound.size)}"

    @property
    def input_channels(self) -> int:
        keys = self.flow.keys
        if keys and not is_pad(self.flow):
            return int(keys["shape"][keys["layout"].index("C")]) if "C" in keys["layout"] else 1
        others = [n for place, n in enumerate(self.entry.shape or ()) if place not in self.places]
        return prod(others[1:])

    @property
    def channels(self) -> tuple[int, ...]:
        """Of a convolution: those of its input and its output, and its groups."""
        if not self.compound.weights or not (keys := self.flow.keys):
            return ()
        inputs = self.input_channels
        return inputs, keys.get("out_channels", inputs), keys.get("groups", 1)


def is_trivial(node: Node) -> bool:
    """Whether it gives back its input, so that a converter may drop it."""
    compound = node.compound
    if compound.weights or compound.size != compound.output_size:
        return False
    if prod(compound.size) == 1:
        return True
    prints = [compound.footprint(axis) for axis in range(len(compound.size))]
    return all(
        each is not None and all(set(each.positions(cell)) == {cell} for cell in range(each.length))
        for each in prints
    )
