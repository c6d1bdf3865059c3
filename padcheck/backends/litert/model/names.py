"""What to call an operator, which has no name of its own."""

from __future__ import annotations

import re
from collections import Counter

from padcheck.backends.litert.model.graph import Operator, Subgraph
from padcheck.backends.litert.nodes import OPTIONS

LONGEST = 80
_WORDS = {"CONV": "conv|depthwise", "POOL": "pool", "RESIZE": "resiz|upsampl", "PAD": "pad"}


def names_in(graph: Subgraph) -> list[str]:
    """Each is a piece of the name of the operator's result, so that a viewer's search finds it.

    Where that leaves two window layers with one name, each gets its place in the subgraph too.
    """
    names = [_own_part(graph, operator) for operator in graph.operators]
    windows = [operator.place for operator in graph.operators if operator.op in OPTIONS]
    uses = Counter(_shortened(names[place]) for place in windows)
    names = [name if uses[_shortened(name)] > 1 else _shortened(name) for name in names]
    uses = Counter(names[place] for place in windows)
    for place in windows:
        if uses[names[place]] > 1:
            names[place] = f"{_shortened(names[place])} (operator {place})"
    return names


def _own_part(graph: Subgraph, operator: Operator) -> str:
    """A converter joins the names of all that it fused with ;, the activation's first."""
    whole = graph.tensors[operator.outputs[0]].name if operator.outputs else operator.op
    parts = [part for part in whole.split(";") if part] or [whole]
    words = next((words for kind, words in _WORDS.items() if kind in operator.op), None)
    own = [part for part in parts if words and re.search(words, part.split("/")[-1], re.I)]
    # An op that was compiled apart loses its scope, and then many have its name.
    scoped = [part for part in (*own, *parts) if "/" in part] if own else []
    return (scoped or own or parts)[0]


def _shortened(name: str) -> str:
    """The outermost scopes say least."""
    while len(name) > LONGEST and name.strip("/").count("/") > 1:
        name = name.partition("/")[2]
    return name
