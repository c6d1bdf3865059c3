"""Which tensors share their memory, so that an op in place on one of them changes the others."""

from __future__ import annotations

from padcheck.backends.torch.model.flows import ROLE_OF
from padcheck.backends.torch.model.graph import Node

_BROADCASTS = ("expand", "expand_as", "broadcast_to")
_MAY_SHARE = ("alias", "detach", "select", "unbind", "as_strided", "unfold", *_BROADCASTS)
_VIEWS = ("reshape", "transpose", "slice")


class Aliases:
    def __init__(self) -> None:
        self._groups: dict[str, list[str]] = {}
        self._overwritten: dict[str, list[str]] = {}

    def note(self, node: Node) -> None:
        is_a_view = node.op in _MAY_SHARE or ROLE_OF.get(node.op) in _VIEWS
        if not (node.reads and (is_a_view or node.is_in_place)):
            return
        group = self._groups.setdefault(node.reads[0], [node.reads[0]])
        for name in group if node.is_in_place else ():
            self._overwritten.setdefault(name, []).extend(node.outputs[:1])
        group.extend(node.outputs)
        self._groups |= dict.fromkeys(node.outputs, group)

    def writes_to(self, name: str) -> list[str]:
        """The results of the ops that have changed its cells since this was last asked."""
        return self._overwritten.pop(name, [])
