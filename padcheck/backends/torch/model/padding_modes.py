"""Finds the pads that belong to a convolution: nn.Conv2d runs its padding_mode as F.pad."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from padcheck.backends.model import OP_FAILURES
from padcheck.backends.torch.model.graph import Graph, Node, Ref

_CONVS = ("conv1d", "conv2d", "conv3d")


def with_padding_modes(graph: Graph, readers: Counter[str]) -> list[Node]:
    nodes: list[Node] = []
    for node in graph.nodes:
        pad = nodes[-1] if nodes else node
        try:
            is_its_pad = pad.op == "pad" and node.op in _CONVS and readers[pad.outputs[0]] == 1
            joined = _joined(pad, node) if is_its_pad else None
        except OP_FAILURES:
            joined = None
        if joined:
            nodes.pop()
        nodes.append(joined or node)
    return nodes


def _joined(pad: Node, conv: Node) -> Node | None:
    given, mode = conv.given, pad.given.get("mode", "constant")
    is_one_layer = pad.module == conv.module and conv.module.is_torchs_own
    if not is_one_layer or mode == "constant" or given["input"] != Ref(pad.outputs[0]):
        return None
    ends = pad.given["pad"][::-1]
    # Only padding="same" makes a layer pad one end more than the other.
    padding = ends[::2] if ends[::2] == ends[1::2] else "same"
    changes = {"input": pad.given["self"], "padding": padding, "padding_mode": mode}
    return replace(conv, given={**given, **changes})
