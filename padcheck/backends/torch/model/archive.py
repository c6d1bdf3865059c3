"""The graph in a .pt2 archive. Its other members, some of which are pickles, are never opened."""

from __future__ import annotations

import json
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from padcheck.backends.model import DEEPEST_NESTING, MOST_NODES, Malformed
from padcheck.backends.torch.model.graph import (
    Graph,
    Module,
    Node,
    Recorded,
    Ref,
    Symbolic,
    flattened,
)

Json = Mapping[str, Any]

GRAPH_BYTES = 2**27
_GRAPH = re.compile(r"([^/]*/)?(models/[^/]+|serialized_exported_program)\.json")
"""The second is from before torch 2.8."""
_DTYPES = {
    1: "uint8",
    2: "int8",
    3: "int16",
    4: "int32",
    5: "int64",
    6: "float16",
    7: "float32",
    8: "float64",
    10: "complex64",
    12: "bool",
    13: "bfloat16",
}


def program_in(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_member(archive)) as member:
            text = member.read(GRAPH_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise Malformed(f"it isn't an archive that torch.export.save wrote ({error})") from None
    if len(text) > GRAPH_BYTES:
        raise Malformed(f"its graph is past the limit of {GRAPH_BYTES >> 20} MiB; export a part")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Malformed("its graph isn't JSON") from None


def _member(archive: zipfile.ZipFile) -> str:
    names = archive.namelist()
    graphs = [name for name in names if _GRAPH.fullmatch(name)]
    if len(graphs) > 1:
        raise Malformed(f"it holds {len(graphs)} programs; save each with torch.export.save")
    if graphs:
        return graphs[0]
    if min((each.header_offset for each in archive.infolist()), default=0):
        # Without the file's own index, that of an archive stored inside it is found.
        raise Malformed("it is cut short or damaged; copy or save it again")
    holds = "no exported program"
    if any(name.endswith("data.pkl") for name in names):
        holds = "a pickle, which padcheck never opens"
    elif any("/aotinductor/" in name for name in names):
        holds = "only code that AOTInductor compiled"
    raise Malformed(f"it holds {holds}; save the model with torch.export.save")


class GraphReader:
    """A field that is missing or of the wrong type raises one of OP_FAILURES."""

    def __init__(self) -> None:
        self._nodes = 0

    def graph(self, stored: Json, depth: int = 0) -> Graph:
        self._nodes += len(stored["nodes"])
        if self._nodes > MOST_NODES:
            raise Malformed(f"it has more than {MOST_NODES:,} nodes; export a part of it")
        if depth > DEEPEST_NESTING:
            raise Malformed(f"its graphs are nested more than {DEEPEST_NESTING} deep")
        return Graph(
            names_of(stored["inputs"]),
            [self._node(each, depth) for each in stored["nodes"]],
            names_of(stored["outputs"]),
            {name: _recorded(each) for name, each in stored["tensor_values"].items()},
        )

    def _node(self, stored: Json, depth: int) -> Node:
        given, bodies = {}, []
        for place, each in enumerate(stored["inputs"]):
            if "as_graph" in each["arg"]:
                bodies.append(self.graph(each["arg"]["as_graph"]["graph"], depth + 1))
            else:
                given[each["name"] or str(place)] = _argument(each["arg"])
        op = stored["target"].removeprefix("torch.ops.")
        if op != stored["target"]:
            op = ".".join(op.split(".")[:2]).removeprefix("aten.")
        metadata = stored.get("metadata", {})
        call, _, function = metadata.get("torch_fn", "").partition(";")
        part_of = f"{function.rpartition('.')[2]};{call}" if function else ""
        module = _module(metadata.get("nn_module_stack", ""))
        return Node(op, given, names_of(stored["outputs"]), module, part_of, tuple(bodies))


def names_of(arguments: list[Json]) -> tuple[str, ...]:
    """A constant keeps its place, with an empty name."""
    flat = flattened([_argument(each) for each in arguments])
    return tuple(each.name if isinstance(each, Ref) else "" for each in flat)


def _argument(stored: Json) -> Any:
    ((kind, value),) = stored.items()
    if kind in ("as_tensor", "as_name"):
        return Ref(str(value if kind == "as_name" else value["name"]))
    if kind == "as_tensors":
        return [_argument({"as_tensor": each}) for each in value]
    if kind in ("as_sym_int", "as_sym_float", "as_sym_bool", "as_optional_tensor"):
        return _argument(value)
    if kind in ("as_sym_ints", "as_sym_floats", "as_sym_bools", "as_optional_tensors"):
        return [_argument(each) for each in value]
    if kind == "as_float":
        return float(value)  # Infinity and NaN are stored as text.
    if kind == "as_floats":
        return [float(each) for each in value]
    is_plain = kind in ("as_int", "as_ints", "as_bool", "as_bools", "as_string")
    return value if is_plain else None


def _recorded(stored: Json) -> Recorded:
    return Recorded(tuple(map(_length, stored["sizes"])), _DTYPES.get(stored["dtype"], "this type"))


def _length(stored: Json) -> int | Symbolic:
    if "as_int" in stored:
        return int(stored["as_int"])
    hint = (stored["as_expr"].get("hint") or {}).get("as_int")
    return Symbolic(str(stored["as_expr"]["expr_str"]), None if hint is None else int(hint))


def _module(stack: str) -> Module:
    """Each entry is a key, a path and a class. The innermost module comes last."""
    entry = stack.rpartition(";")[2].split(",")
    return Module(entry[1], entry[2]) if len(entry) == 3 else Module("", "")
