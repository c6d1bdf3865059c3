"""The nodes that belong in an audit, and that no case stands for."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.backends.model import sounds_spatial
from padcheck.backends.torch.model.flows import ROLE_OF
from padcheck.backends.torch.model.graph import Node
from padcheck.backends.torch.model.windows import is_a_window

_ONLY_SOUND_SO = ("pad_sequence", "pad_packed_sequence", "pack_padded_sequence", "resize")
"""Those of sequences, and the one that reallocates a tensor."""


def _belongs(name: str) -> bool:
    return sounds_spatial(name) and name.strip("_") not in _ONLY_SOUND_SO


def reasons_unread(nodes: Sequence[Node]) -> dict[Node, str]:
    reasons = {
        node: f"padcheck has no case for {node.op}"
        for node in nodes
        if _belongs(node.op) and not is_a_window(node.op)
    }
    by_call: dict[str, list[Node]] = {}
    for node in nodes:
        if node.part_of and _belongs(node.called):
            by_call.setdefault(node.part_of, []).append(node)
    for parts in by_call.values():
        if any(_belongs(node.op) for node in parts):
            continue
        # A pool over the whole image becomes a mean, and a call that does nothing, a copy.
        if any(
            ROLE_OF.get(node.plain_op) in (None, "concat", "repeat") and "sym_" not in node.op
            for node in parts
        ):
            remedy = "a program saved before run_decompositions has it whole"
            reasons[parts[-1]] = (
                f"export decomposed this {parts[-1].called} into other ops; {remedy}"
            )
    return reasons
