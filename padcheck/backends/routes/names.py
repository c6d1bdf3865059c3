"""Reads a route's name, such as torch-onnx+onnxsim+openvino."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module

from padcheck.backends.backend import Backend
from padcheck.backends.keras.exporting import TensorFlowWithKeras
from padcheck.backends.onnx.adapter import OnnxBackend
from padcheck.backends.onnx.evaluator import OnnxReference
from padcheck.backends.onnx.exporting import OnnxSource
from padcheck.backends.onnxruntime.adapter import OnnxRuntime
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.routes import converters as files
from padcheck.backends.routes.converter import Converter, Format
from padcheck.backends.routes.route import Route
from padcheck.backends.routes.source import Source
from padcheck.backends.tensorflow.exporting import TensorFlowSource
from padcheck.backends.torch.adapter import Torch
from padcheck.backends.torch.exporting import TorchSource
from padcheck.core.errors import BadInput
from padcheck.core.text import quoted

_SOURCES: dict[Format, tuple[type[Source], type[PythonBackend]]] = {
    "torch": (TorchSource, Torch),
    "tensorflow": (TensorFlowSource, TensorFlowWithKeras),
    "onnx": (OnnxSource, OnnxReference),
}


def route_from(
    name: str,
    parts: Sequence[str],
    location: str | None,
    opset: int,
    backend_kind: Callable[[str], type[Backend]],
) -> Route:
    """`parts` start with a converter's name."""
    converters: list[Converter] = []
    runtime: type[OnnxBackend] | None = None
    for before, part in zip(["", *parts], parts, strict=False):
        if runtime or (converters and converters[-1].runner):
            raise BadInput(f"{quoted(name)}: {before} runs the model, so nothing can follow it")
        if part in files.names():
            converters.append(_converter(part))
            if before and converters[-1].takes != "onnx":
                raise BadInput(f"{quoted(name)}: {part} doesn't take ONNX, so it must come first")
        elif issubclass(kind := backend_kind(part), OnnxBackend):
            runtime = kind
        else:
            raise BadInput(f"{quoted(name)}: {part} doesn't read ONNX; try +onnxruntime")
    if len(converters) > 1 and any(each.environment for each in converters) and not location:
        own = "a converter with an environment of its own can't be joined to another"
        raise BadInput(f"{quoted(name)}: {own}; add @PYTHON for an environment that has both")
    if not converters[-1].runner:
        runtime = runtime or OnnxRuntime
    source, speller = _SOURCES[converters[0].takes]
    return Route(
        name,
        location,
        min(opset, converters[0].newest_opset or opset),
        source_kind=source,
        # A runtime's own limits hold for the nodes that padcheck writes.
        speller_kind=runtime if runtime and not source.runs else speller,
        converters=tuple(converters),
        runtime_kind=runtime,
    )


def _converter(name: str) -> Converter:
    converter: Converter = import_module(f"{files.__name__}.{name.replace('-', '_')}").CONVERTER
    return converter
