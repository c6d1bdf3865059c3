"""Joins a route's parts into the code that a worker runs, and that a repro script holds."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from textwrap import indent

from padcheck.backends.call import Call, arguments, suffixes_for
from padcheck.backends.routes.converter import Converter, Signature, Signatures
from padcheck.backends.routes.source import Source, Written
from padcheck.core.layer import Array

IN_A_FOLDER = "with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):"
FOLDER_IMPORTS = "import contextlib\nimport tempfile"

# A diagnosis gives one model many inputs. Converters wrap an error in others, and in advice.
WORKER_PRELUDE = """
import re

kept_models = {}

def converted(key, convert, reasons, advice):
    if key not in kept_models:
        for oldest in list(kept_models)[:-3]:
            del kept_models[oldest]
        try:
            kept_models[key] = convert()
        except Exception as error:
            while error.__cause__:
                error = error.__cause__
            found = (re.search(reason, str(error).strip()) for reason in [*reasons, ".*"])
            said = next(filter(None, found))[0]
            for opening in advice:
                said = said.partition(opening)[0]
            raise type(type(error).__name__, (Exception,), {})(said)
    return kept_models[key]

def with_outputs_in_order(model, names):
    import onnx
    proto = onnx.load_from_string(model)
    proto.graph.output.sort(key=lambda output: names.index(output.name))
    return proto.SerializeToString()
"""


@dataclass(slots=True)
class RouteCall(Call):
    """`code` and `arrays` are the source's."""

    source: Call = field(kw_only=True)
    export_shape: tuple[int, ...] = field(kw_only=True)
    """In the layout of x."""

    @classmethod
    def around(cls, source: Call, export_shape: tuple[int, ...] | None = None) -> RouteCall:
        """`export_shape` is channels-first."""
        shape = source.form.shape(export_shape) if export_shape else source.arrays["x"].shape
        placing = source.form, source.place_weights, source.restore
        return cls(
            source.code,
            source.arrays,
            *placing,
            remark=source.remark,
            source=source,
            export_shape=tuple(shape),
        )

    def result(self, y: Array) -> Array:
        return self.source.result(y)

    @property
    def identity(self) -> tuple[str, ...]:
        return self.source.identity


def signatures_of(calls: Sequence[RouteCall]) -> Signatures:
    return [
        Signature(f"x{suffix}", f"y{suffix}", call.export_shape, call.arrays["x"].shape)
        for suffix, call in zip(suffixes_for(calls), calls, strict=True)
    ]


def conversion(
    source: Source, converters: Sequence[Converter], calls: Sequence[RouteCall]
) -> Written:
    """Code that leaves `model`."""
    signatures = signatures_of(calls)
    code, constants = source.model([call.source for call in calls], signatures)
    parts = [code]
    for converter in converters:
        own = converter.convert(signatures)
        parts.append(f"{IN_A_FOLDER}\n{indent(own, '    ')}" if converter.writes_files else own)
    if len(calls) > 1 and not converters[-1].runner:
        names = [each.output for each in signatures]
        parts.append(f"model = with_outputs_in_order(model, {names})")
    return Written("\n".join(parts), constants)


def converting_once(written: Written, converters: Sequence[Converter]) -> str:
    """For a worker: the same code, which is skipped if it has just run on the same weights."""
    digest = hashlib.sha256(written.code.encode())
    for array in written.constants.values():
        digest.update(repr(array.shape).encode() + array.tobytes())
    body = indent(f"{written.code}\nreturn model", "    ")
    advice = [opening for converter in converters for opening in converter.advice]
    reasons = [converter.reason for converter in converters if converter.reason]
    call = arguments(f'"{digest.hexdigest()}"', "convert", reasons, advice)
    return f"def convert():\n{body}\nmodel = converted({call})"


def running(converting: str, runner: str, calls: Sequence[RouteCall], written: Written) -> Call:
    names = [each.input for each in signatures_of(calls)]
    inputs = ", ".join(f'"{name}": {name}' for name in names)
    result = "y = outputs[0]" if len(calls) == 1 else "y = list(outputs)"
    arrays = {name: call.arrays["x"] for name, call in zip(names, calls, strict=True)}
    code = "\n".join([converting, "", f"inputs = {{{inputs}}}", runner, result])
    return Call(code, arrays | written.constants)
