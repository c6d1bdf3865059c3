"""A port as `padcheck port` prints it. All but the code is comments, so it can be pasted whole."""

from __future__ import annotations

import re
from textwrap import wrap

import numpy as np

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call
from padcheck.backends.onnx.graph import Graph
from padcheck.core.case import Case
from padcheck.core.layer import Array
from padcheck.core.text import printable
from padcheck.drivers.port.finding import Found, Missing
from padcheck.ops.conv.case import Convolution

WIDTH = 80


def port_text(case: Case, backend: Backend, found: Found | Missing) -> str:
    mark = "//" if backend.language == "javascript" else "#"
    version = backend.facts.get("version") or backend.installed_version()
    sentences = [f"{case.name} on {backend.name} {version or ''}".strip()]
    if found.native is not None:
        sentences.append(f"The native call {found.native.fault}.")
    code = []
    if isinstance(found, Missing):
        sentences.append(found.note)
        sentences += [f"Code that {each.does} {each.fault}." for each in found.tried]
    else:
        is_native = found.native is None
        sentences.append(
            "The native call is already right." if is_native else f"This port {found.does}."
        )
        sentences.append(_arrays(case, found.call))
        data = "" if found.shapes_only else ", on the case's data and on other data of both signs"
        sentences.append(f"It ran here{data}.")
        sentences.append(f"{found.checked[0].upper()}{found.checked[1:]}.")
        imports = [] if isinstance(found.call, Graph) else [_imports(backend, found), ""]
        code = [*imports, found.code]
    lines = [
        line
        for each in sentences
        for line in wrap(printable(each), WIDTH - len(mark) - 1, break_on_hyphens=False)
    ]
    return "\n".join([*[f"{mark} {line}" for line in lines], *code])


def _imports(backend: Backend, found: Found) -> str:
    imports = backend.listing(found.call).imports
    uses_numpy = backend.language == "python" and re.search(r"\bnp\.", imports + found.code)
    return f"import numpy as np\n{imports}" if uses_numpy else imports


def _arrays(case: Case, call: Call) -> str:
    given = call.arrays | (call.constants if isinstance(call, Graph) else {})
    x = given["x"]
    layout = call.form.layout(case.rank)
    # The libraries that take one image at a time have no N axis, or fold C into it.
    named = f", {layout}" if x.shape == tuple(call.form.shape(case.x_shape)) else ""
    parts = [f"x is float32 {list(x.shape)}{named}"]
    if isinstance(case, Convolution):
        parts.append(f"w is {list(given['w'].shape)}, {_weights_order(case, call, given['w'])}")
    if "b" in given:
        parts.append(f"b is {list(given['b'].shape)}, the bias")
    if "dy" in given:
        parts.append(f"dy is {list(given['dy'].shape)}, the cotangent, and y is the gradient")
    initializers = " as initializers" if "b" in given else " as an initializer"
    added = f" Add the weights{initializers}." if isinstance(call, Graph) and "w" in given else ""
    return f"{'; '.join(parts)}.{added}"


def _weights_order(case: Convolution, call: Call, placed: Array) -> str:
    """Names the axes, by seeing where the adapter puts each axis of a tensor of distinct sizes."""
    is_transposed = case.op == "conv_transpose"
    per_group = "/groups" if case.groups > 1 else ""
    names = ["in", f"out{per_group}"] if is_transposed else ["out", f"in{per_group}"]
    lengths = [2 * case.groups, 1 if case.is_depthwise else 3, *[5, 7, 11][: case.rank]]
    probe = np.broadcast_to(np.float32(0), lengths)
    shape = list((call.place_weights(probe) if call.place_weights else probe).shape)
    if len(shape) < placed.ndim:
        shape.insert(2, 1)
    labels = dict(zip(lengths, [*names, *case.axis_names], strict=True)) | {1: "1"}
    if case.is_depthwise and lengths[0] not in shape:
        spatial = [labels[n] for n in shape[:-2]]
        return f"[{', '.join([*spatial, 'in', 'multiplier'])}]"
    return f"[{', '.join(labels[n] for n in shape)}]"
