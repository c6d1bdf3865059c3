"""Turns a recipe into a call that a backend's worker can run."""

from __future__ import annotations

from dataclasses import replace

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call, Unsupported, require
from padcheck.backends.jax.adapter import Jax
from padcheck.backends.keras.hosts import KerasJax, KerasTensorFlow, KerasTorch
from padcheck.backends.litert.adapter import LiteRt
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.backends.onnx.graph import Graph
from padcheck.backends.tensorflow.adapter import TensorFlow
from padcheck.backends.tfjs.adapter import Tfjs
from padcheck.backends.torch.adapter import Torch
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.ops.registry import build_case
from padcheck.port.dialect import Dialect, renamed
from padcheck.port.litert_dialect import LiteRtDialect
from padcheck.port.onnx_dialect import OnnxDialect, graph_text, own_constants
from padcheck.port.python_dialects import JaxDialect, KerasDialect, TensorFlowDialect, TorchDialect
from padcheck.port.steps import Native, Recipe, Unpool
from padcheck.port.tfjs_dialect import TfjsDialect

_DIALECTS: dict[type[Backend], type[Dialect]] = {
    Torch: TorchDialect,
    TensorFlow: TensorFlowDialect,
    Jax: JaxDialect,
    Tfjs: TfjsDialect,
    LiteRt: LiteRtDialect,
    OnnxBackend: OnnxDialect,
    **dict.fromkeys([KerasJax, KerasTensorFlow, KerasTorch], KerasDialect),
}


def write(recipe: Recipe, case: Case, data: Tensors, backend: Backend) -> Call:
    """Raises Unsupported where the backend can't spell one of the steps."""
    natives = {
        name: backend.spell(step.case, data)
        for name, step in recipe.steps.items()
        if isinstance(step, Native)
    }
    if list(recipe.steps) == list(natives) == ["y"]:
        return natives["y"]
    require(not case.grad, "padcheck adds steps only to forward passes, and this is a gradient")
    family = next((_DIALECTS[cls] for cls in type(backend).__mro__ if cls in _DIALECTS), None)
    if family is None:
        raise Unsupported(f"padcheck writes only single native calls for {backend.title}")
    call = next(iter(natives.values()), None) or _carrier(case, data, backend)
    unpools = any(isinstance(step, Unpool) for step in recipe.steps.values())
    if unpools and (form := family.unpool_form(case)):
        call = replace(call, form=form, arrays={"x": form.place(data.x)})
    dialect, lines = family(backend, call.form, case.rank), []
    for name, step in recipe.steps.items():
        if isinstance(step, Native):
            lines.append(renamed(natives[name].code, step.source, name))
        elif isinstance(step, Unpool):
            lines.append(dialect.unpool(name, step))
        else:
            lines.append(dialect.assign(name, step))
    return dialect.finish(call, "\n".join(lines).lstrip("\n"))


def _carrier(case: Case, data: Tensors, backend: Backend) -> Call:
    """For a port with no native step: an empty call, with x as the backend wants it."""
    no_op = build_case({"op": "pad", "shape": case.shape, "layout": case.layout, "pad": 0})
    call = backend.spell(no_op, Tensors(data.x))
    return replace(call, constants={}) if isinstance(call, Graph) else call


def source_of(call: Call, backend: Backend) -> str:
    return graph_text(call, backend.opset) if isinstance(call, Graph) else call.code


def identity(call: Call) -> tuple[str, ...]:
    """Equal for calls that are the same code, whatever the size of x."""
    return (call.code, *(own_constants(call) if isinstance(call, Graph) else []))
