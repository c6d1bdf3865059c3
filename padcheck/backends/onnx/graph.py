"""ONNX graphs as text."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from padcheck.backends.call import (
    CHANNELS_FIRST,
    Call,
    Form,
    require,
    require_covered,
    suffixes_for,
)
from padcheck.backends.notation import float32_list, wrapped
from padcheck.core.errors import BadInput
from padcheck.core.layer import Array, Tensors
from padcheck.ops.basic.formulas import Worked

FIRST_OPSET = 11
"""Resize and Pad took their present form here."""
OLDEST_OPSET = 7
"""A pasted call may name an older one than --opset can. ONNX Runtime reads none before this."""
CONTRIB = "com.microsoft"
"""The domain of ONNX Runtime's own ops, which its quantiser writes."""
_SUFFIX = "$"

_NAME = re.compile(r"(\w+)\$")


WEIGHTS = ("w", "b")
TYPES = {
    "f": ("float", 1),
    "B": ("uint8", 2),
    "b": ("int8", 3),
    "i": ("int32", 6),
    "l": ("int64", 7),
    "q": ("int64", 7),
    "e": ("float16", 10),
}
"""By NumPy's letter: a type's name in ONNX's text syntax, and its number in a TensorProto."""


class Integers(NamedTuple):
    """How a pasted node runs in int8 or uint8. By default it is between DQ and Q nodes."""

    node: str = ""
    """One that takes the integers themselves, from x_codes to y_codes."""
    output: tuple[float, int] | None = None
    """The output's own scale and zero point."""
    unsigned_weights: bool = False
    weights_axis: int | None = None
    """That along which the weights have a scale and a zero point for each channel."""
    sums: bool = False
    """Whether y_codes are a convolution's sums in int32."""


_BETWEEN_DQ_AND_Q = Integers()


@dataclass(slots=True)
class Graph(Call):
    """`code` is nodes in ONNX's text syntax, with $ after each name for `fuse` to number."""

    constants: dict[str, Array] = field(default_factory=dict)
    """Initializers, as in a real model: runtimes choose other kernels for weights that vary."""
    opset: int | None = None
    """Where the case has its own, which holds in place of the backend's."""
    left_out: int = 0
    """How many of N and C its x and y lack, as a pasted node's may."""
    dynamic: tuple[int, ...] = ()
    """The axes of x whose lengths the model leaves open."""
    integers: Integers = _BETWEEN_DQ_AND_Q

    def result(self, y: Array) -> Array:
        return self.form.restore(y[(None,) * self.left_out])

    @property
    def identity(self) -> tuple[str, ...]:
        return (self.code, *own_constants(self))


def node(op: str, inputs: str, outputs: str = "y", /, **attributes: object) -> str:
    def marked(names: str) -> str:
        return ", ".join([name + _SUFFIX if name else '""' for name in names.split(",")])

    given = ", ".join(
        [f"{name}={value}" for name, value in attributes.items() if value is not None]
    )
    return f"{marked(outputs)} = {op} {f'<{given}> ' if given else ''}({marked(inputs)})"


def require_opset(opset: int, first: int, what: str, used: bool) -> None:
    require(not used or opset >= first, f"{what} needs opset {first}")


def require_finite(attribute: float) -> None:
    require_covered(np.isfinite(attribute), "padcheck writes only finite ONNX attributes")


def graph(
    nodes: str, data: Tensors, form: Form = CHANNELS_FIRST, /, **constants: Array | None
) -> Graph:
    given = {name: array for name, array in constants.items() if array is not None}
    return Graph(nodes, {"x": form.place(data.x)}, form, constants=given)


def with_suffix(nodes: str, suffix: str) -> str:
    return nodes.replace(_SUFFIX, suffix)


def declared_input(suffix: str, dtype: str, shape: Sequence[int], dynamic: Sequence[int]) -> str:
    lengths: list[object] = list(shape)
    for axis in dynamic:
        lengths[axis] = f"x{suffix}_axis{axis}"
    return f"{TYPES[dtype][0]}[{', '.join(map(str, lengths))}] x{suffix}"


def declared_output(suffix: str, dtype: str, axes: int) -> str:
    return f"{TYPES[dtype][0]}[{', '.join('?' * axes)}] y{suffix}"


def header_text(graphs: Sequence[Graph], opset: int) -> str:
    return _header(graphs[0].opset or opset, any(f"= {CONTRIB}." in each.code for each in graphs))


@cache
def _header(opset: int, has_contrib: bool) -> str:
    imports = f'"" : {opset}' + (f', "{CONTRIB}" : 1' if has_contrib else "")
    return f"<ir_version: {_oldest_ir_version(opset)}, opset_import: [{imports}]>"


def model_text(graphs: Sequence[Graph], opset: int) -> str:
    inputs, outputs, nodes = [], [], []
    for suffix, each in zip(suffixes_for(graphs), graphs, strict=True):
        x = each.arrays["x"]
        inputs.append(declared_input(suffix, x.dtype.char, x.shape, each.dynamic))
        outputs.append(declared_output(suffix, x.dtype.char, x.ndim))
        nodes += with_suffix(each.code, suffix).splitlines()
    header = header_text(graphs, opset)
    signature = f"main ({', '.join(inputs)}) => ({', '.join(outputs)})"
    return "\n".join([header, signature + " {", *[f"  {line}" for line in nodes], "}"])


def _oldest_ir_version(opset: int) -> int:
    """So that old runtimes read the model. Before version 4, an initializer had to be an input."""
    from onnx import helper

    return max(helper.find_min_ir_version_for([helper.make_opsetid("", opset)]), 4)


def constants_of(graphs: Sequence[Graph]) -> dict[str, Array]:
    pairs = zip(suffixes_for(graphs), graphs, strict=True)
    return {name + suffix: a for suffix, each in pairs for name, a in each.constants.items()}


def building_code(graphs: Sequence[Graph], opset: int) -> str:
    """Source that reads the arrays of `constants_of`, and leaves the model in `proto`."""
    lines = [f'proto = onnx.parser.parse_model("""\n{model_text(graphs, opset)}\n""")']
    for name in constants_of(graphs):
        lines.append(
            f'proto.graph.initializer.append(onnx.numpy_helper.from_array({name}, "{name}"))'
        )
    return "\n".join(lines)


def newest_opset() -> int:
    from onnx.defs import onnx_opset_version

    return int(onnx_opset_version())


def check_opset(opset: int) -> int:
    if not FIRST_OPSET <= opset <= (last := newest_opset()):
        raise BadInput(f"--opset: {opset} is out of range; use {FIRST_OPSET} to {last}")
    return opset


def integers(values: Sequence[int]) -> Array:
    """A port's formulas are kept as they are, until they become nodes."""
    return np.array(values, object if any(isinstance(n, Worked) for n in values) else np.int64)


def floats(values: Sequence[float] | float) -> Array:
    return np.array(values, np.float32)


def starts_then_ends(pairs: Sequence[tuple[int, int]]) -> list[int]:
    return [before for before, _ in pairs] + [after for _, after in pairs]


def own_constants(graph: Graph) -> list[str]:
    """The initializers that aren't the case's data, in ONNX's text syntax."""
    lines = []
    for name, array in graph.constants.items():
        if name not in WEIGHTS:
            whole = array.dtype.kind in "iu"
            numbers = ", ".join(map(str, array.flat)) if whole else float32_list(array.flat)
            kind = TYPES[array.dtype.char][0] + (str(list(array.shape)) if array.ndim else "")
            lines.append(f"{kind} {name} = {{{numbers}}}")
    return lines


def graph_text(graph: Graph, opset: int) -> str:
    """The model as onnx.parser reads it, without the weights."""
    text, constants = model_text([graph], opset), own_constants(graph)
    if not constants:
        return text
    listed = ",\n".join(wrapped(f"  {line}") for line in constants)
    return text.replace(" {\n", f" <\n{listed}\n> {{\n", 1)


def renamed(nodes: str, names: Mapping[str, str]) -> str:
    return _NAME.sub(lambda found: names[found[1]] + _SUFFIX, nodes)


def names_in(nodes: str) -> list[str]:
    return list(dict.fromkeys(_NAME.findall(nodes)))
