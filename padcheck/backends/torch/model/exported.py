"""An exported program, as a model."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path

from padcheck.backends.model import (
    OP_FAILURES,
    Layers,
    Malformed,
    Model,
    ModelInput,
    Shape,
    Value,
)
from padcheck.backends.torch.model import symbols
from padcheck.backends.torch.model.archive import GraphReader, Json, names_of, program_in
from padcheck.backends.torch.model.graph import Symbolic
from padcheck.backends.torch.model.walk import Walk
from padcheck.core.text import one_line

_FOLLOWED = "padcheck follows its graph all the same, with the numbers that export froze."


class ExportedProgram(Model):
    backend = "torch"

    def __init__(self, stored: Json) -> None:
        module = stored["graph_module"]
        self._graph = GraphReader().graph(module["graph"])
        specs = module["signature"]["input_specs"]
        names = names_of([spec["user_input"]["arg"] for spec in specs if "user_input" in spec])
        self._declared = {n: self._graph.tensors[n] for n in names if n in self._graph.tensors}
        self.inputs = [
            ModelInput(name, tuple("" if isinstance(n, Symbolic) else n for n in recorded.lengths))
            for name, recorded in self._declared.items()
        ]
        self._guards = [str(guard) for guard in stored.get("guards_code", ())]
        self._ranges = {
            name: (float(bounds["min_val"] or 0), float(bounds["max_val"] or math.inf))
            for name, bounds in stored["range_constraints"].items()
        }

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        layers, known = Layers(), self._symbols_at(shapes)
        if reason := self._why_refused(shapes, known):
            layers.note(f"torch runs this program only {reason}. At other sizes, {_FOLLOWED}")
        given = {name: layers.enter(name, Value(shapes[name])) for name in self._declared}
        Walk(self._graph, layers, known).run(given)
        return layers

    def _symbols_at(self, shapes: Mapping[str, Shape]) -> dict[str, int]:
        known: dict[str, int] = {}
        for name, recorded in self._declared.items():
            for axis, length in zip(recorded.lengths, shapes[name], strict=True):
                known |= symbols.solved(axis, length) if isinstance(axis, Symbolic) else {}
        return known

    def _why_refused(self, shapes: Mapping[str, Shape], known: Mapping[str, int]) -> str | None:
        """Of the checks that torch makes on the inputs before the graph runs, one that fails."""
        for name, recorded in self._declared.items():
            if symbols.shape_of(recorded, known) != tuple(shapes[name]):
                axes = "×".join(
                    "?" if isinstance(n, Symbolic) else str(n) for n in recorded.lengths
                )
                if recorded.fixed_shape is not None:
                    return f"with {name} of {axes}, as it was exported"
                return f"with {name} of {axes}, and dynamic axes that are related as at export"
        for name, (least, most) in self._ranges.items():
            # A least length of 2 is torch's default, which it doesn't hold an input to.
            if name in known and (known[name] > most or known[name] < least > 2):
                return "within the ranges that its dynamic axes were exported with"
        lengths = {
            f"L[{name!r}].size()[{axis}]": length
            for name, shape in shapes.items()
            for axis, length in enumerate(shape)
        }
        failed = (guard for guard in self._guards if symbols.value_of(guard, lengths) is False)
        return next((f"where {one_line(guard)}" for guard in failed), None)


def read_exported(path: Path) -> Model:
    stored = program_in(path)
    try:
        return ExportedProgram(stored)
    except (RecursionError, *OP_FAILURES):
        remedy = "export it again with a recent torch"
        raise Malformed(f"its graph isn't in a form that padcheck knows; {remedy}") from None
