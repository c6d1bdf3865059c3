"""A window op as a layer that LiteRT can run just as the file has it."""

from __future__ import annotations

from functools import partial

from padcheck.backends.litert.calls import pasted
from padcheck.backends.litert.model.graph import Operator, Subgraph
from padcheck.backends.litert.model.storage import storage_of
from padcheck.backends.litert.nodes import Node
from padcheck.backends.model import Layers, ModelLayer
from padcheck.backends.names import Names
from padcheck.core.case import Keys

_FUSE_PADS = ("CONV_2D", "DEPTHWISE_CONV_2D")
"""XNNPACK folds a pad of zeros into these, if they have no padding of their own."""


class OwnLayers:
    def __init__(self, graph: Subgraph, layers: Layers, lost: list[tuple[str, str]]) -> None:
        self.graph, self.layers, self.lost = graph, layers, lost
        self.pads: dict[int, ModelLayer] = {}
        """By the place of the conv that may take each one in."""

    def add(self, name: str, operator: Operator, node: Node) -> Keys:
        """Returns the keys of the op alone."""
        keys, storage = node.meaning(), storage_of(self.graph, operator)
        keys, node = keys | storage.keys, node.having(**storage.given)
        pad = self.pads.get(operator.place) if keys.get("pad") == "valid" else None
        # A tensor's name is that of all the ops that were fused into it, which suits no code.
        names = Names(b="b" if node.given.get("bias") else "")
        if pad and storage.keys:
            # A chain has only float32, so the call makes the pad itself.
            node = node._replace(shape=tuple(pad.keys["shape"])).having(paddings=pad.keys["pad"])
            self.layers.add(name, node.meaning() | storage.keys, partial(pasted, node), names=names)
        else:
            before = None if node.is_hybrid else pad  # Its input is quantised in between.
            self.layers.add(name, keys, partial(pasted, node), before, names)
        self.layers.former_names[name] = self.graph.tensors[operator.outputs[0]].name
        if storage.lost:
            self.lost.append((name, storage.lost))
        reader = self.graph.only_reader(operator)
        feeds_a_conv = reader and reader.op in _FUSE_PADS and reader.inputs[0] in operator.outputs
        if reader and feeds_a_conv and _is_foldable(node, keys):
            self.pads[reader.place] = self.layers.read[-1]
        return keys


def _is_foldable(node: Node, keys: Keys) -> bool:
    is_of_zeros = node.op in ("PAD", "PADV2") and not keys.get("value")
    return is_of_zeros and keys["layout"] == "NHWC" and not node.given.get("computed")
