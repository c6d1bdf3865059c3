"""A graph as a port prints it: in ONNX's text syntax, with a model's own names."""

from __future__ import annotations

import re
from functools import partial

from padcheck.backends.backend import Snippet
from padcheck.backends.names import Names
from padcheck.backends.notation import with_names
from padcheck.backends.onnx.graph import Graph, graph_text, names_in
from padcheck.core.text import printable


def graph_snippet(graph: Graph, opset: int) -> Snippet:
    note = ""
    if "w" in graph.constants:
        what = "initializers" if "b" in graph.constants else "an initializer"
        note = f"Add the weights as {what}."
    layout = graph.form.layout(graph.arrays["x"].ndim - 2 - graph.form.lift)
    text = re.sub(r"\bx_axis(\d)", lambda found: layout[int(found[1])], graph_text(graph, opset))
    named = partial(_named, names_in(graph.code))
    return Snippet("", graph.arrays | graph.constants, text, note, named)


def _named(tensors: list[str], snippet: Snippet, names: Names) -> tuple[str, dict[str, str]]:
    """The port's own tensors are named after the node, so that two ports can share a model."""
    given = names.of_tensors()
    wanted = {own: f"{names.node}/{own}" if names.node else own for own in tensors}
    wanted |= {own: given.get(own, own) for own in "xwby" if own in tensors}
    shown: dict[str, str] = {}
    for own in sorted(wanted, key=lambda own: own not in given):
        name = printable(wanted[own])
        while name in shown.values():
            name += "_"
        shown[own] = name
    quoted = {own: _quoted(name) for own, name in shown.items() if name != own}
    return with_names(snippet.code, quoted), quoted


def _quoted(name: str) -> str:
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", name))
