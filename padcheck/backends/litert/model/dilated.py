"""A dilated conv as TensorFlow writes it: SPACE_TO_BATCH_ND, a conv, and BATCH_TO_SPACE_ND."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from padcheck.backends.litert.model.codes import CELLWISE, COPIES, RECTIFIERS, RESHAPES
from padcheck.backends.litert.model.graph import Operator, Subgraph
from padcheck.backends.litert.model.operators import Applied, node_of
from padcheck.backends.litert.nodes import POOLS, Node
from padcheck.backends.model import Shape, Unreadable

IN_BLOCKS = "it works on SPACE_TO_BATCH_ND's blocks, and isn't one dilated conv"
_WINDOWS = ("CONV_2D", "DEPTHWISE_CONV_2D", *POOLS)


class Dilated(NamedTuple):
    operators: list[Operator]
    """From SPACE_TO_BATCH_ND to BATCH_TO_SPACE_ND."""
    window: Operator

    @property
    def cellwise(self) -> list[Operator]:
        """A bias or an activation gives the same on the blocks as after them."""
        later = self.operators[self.operators.index(self.window) + 1 : -1]
        return [operator for operator in later if operator.op not in RESHAPES]

    def node(self, applied: Callable[[Operator], Applied]) -> Node:
        into, back = applied(self.operators[0]), applied(self.operators[-1])
        blocks, inner = into.constant(1, "block shape"), node_of(applied(self.window))
        node = inner._replace(shape=into.shape()).having(
            block_shape=blocks,
            paddings=into.constant(2, "paddings"),
            crops=back.constant(2, "crops"),
        )
        shapes = [applied(operator).shape() for operator in self.operators[1:]]
        window = self.operators.index(self.window)
        is_one_conv = (
            len(blocks) == len(node.shape) - 2 == len(back.shape()) - 2 <= 2
            and back.constant(1, "block shape") == blocks
            and len(set(map(_as_image, shapes[:window]))) == 1
            and len(set(map(_as_image, shapes[window:]))) == 1
        )
        if not is_one_conv:
            raise Unreadable(IN_BLOCKS)
        return node


def _as_image(shape: Shape) -> Shape:
    """A 1-D conv's input is an image of one row. A reshape may only add or remove that axis."""
    return (shape[0], 1, *shape[1:]) if len(shape) == 3 else shape


def dilated_in(graph: Subgraph) -> list[Dilated]:
    found = (_from(graph, each) for each in graph.operators if each.op == "SPACE_TO_BATCH_ND")
    return list(filter(None, found))


def _from(graph: Subgraph, first: Operator) -> Dilated | None:
    operators, window = [first], None
    while (operator := graph.only_reader(operators[-1])) and operator.outputs:
        if operator.inputs[0] != operators[-1].outputs[0]:
            return None
        operators.append(operator)
        if operator.op == "BATCH_TO_SPACE_ND":
            return window and Dilated(operators, window)
        if operator.op in _WINDOWS and window is None:
            window = operator
        elif operator.op not in RESHAPES and not (window and _treats_cells_alike(graph, operator)):
            return None
    return None


def _treats_cells_alike(graph: Subgraph, operator: Operator) -> bool:
    others = [graph.stored_form(index) for index in operator.inputs[1:]]
    return operator.op in CELLWISE | RECTIFIERS | COPIES and all(
        graph.is_constant(index) and set(graph.tensors[index].shape[:-1]) <= {1} for index in others
    )


def on_blocks(graph: Subgraph) -> set[int]:
    """The places of the operators that read blocks, which aren't the model's images."""
    blocks: set[int] = set()
    places = set()
    for operator in graph.operators:
        reads_blocks = not blocks.isdisjoint(operator.inputs)
        if reads_blocks:
            places.add(operator.place)
        passes_them_on = reads_blocks and operator.op not in ("BATCH_TO_SPACE_ND", "SHAPE")
        if passes_them_on or operator.op == "SPACE_TO_BATCH_ND":
            blocks.update(operator.outputs)
    return places
