"""The backends by name, and what `-b` means."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import NamedTuple, get_args

from padcheck.backends.backend import DEFAULT_OPSET, Backend
from padcheck.backends.kernel.adapter import FunctionKernel, Kernel
from padcheck.backends.onnx.graph import FIRST_OPSET, check_opset
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.routes import converters
from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS
from padcheck.core.errors import BadInput, suggest
from padcheck.core.low_types import Precision
from padcheck.core.pasted import pasted_frameworks
from padcheck.core.run import BackendInfo
from padcheck.core.text import quoted

ENTRY_POINTS = "padcheck.backends"
_SLOW = "slow to start"
_BUILT_IN = {
    "torch": "torch.adapter:Torch",
    "torch-compile": "torch.compiled:TorchCompile",
    "torch-qnnpack": "torch.qnnpack:TorchQnnpack",
    "torch-cuda": "torch.cuda:TorchCuda",
    "tensorflow": "tensorflow.adapter:TensorFlow",
    "tensorflow-xla": "tensorflow.xla:TensorFlowXla",
    "jax": "jax.adapter:Jax",
    "jax-cuda": "jax.cuda:JaxCuda",
    "onnxruntime": "onnxruntime.adapter:OnnxRuntime",
    "onnx-reference": "onnx.evaluator:OnnxReference",
    "onnx-shape": "onnx.shape_inference:OnnxShape",
    "tfjs-cpu": "tfjs.node:TfjsCpu",
    "tfjs-wasm": "tfjs.node:TfjsWasm",
    "tfjs-webgl": "tfjs.browser:TfjsWebgl",
    "tfjs-webgpu": "tfjs.browser:TfjsWebgpu",
    "caffe": "caffe.adapter:Caffe",
    "openvino": "openvino.adapter:OpenVino",
    "litert": "litert.adapter:LiteRt",
    "opencv-dnn": "opencv.dnn:OpenCvDnn",
    "opencv": "opencv.adapter:OpenCv",
    "pillow": "pillow.adapter:Pillow",
    "keras-tensorflow": "keras.hosts:KerasTensorFlow",
    "keras-jax": "keras.hosts:KerasJax",
    "keras-torch": "keras.hosts:KerasTorch",
    "mlx": "mlx.adapter:Mlx",
}
_OTHER_NAMES = {
    "tf": "tensorflow",
    "tflite": "litert",
    "onnx": "onnxruntime, onnx-reference or onnx-shape",
    "ort": "onnxruntime",
    "cv2": "opencv",
    "pil": "pillow",
}


class Selection(NamedTuple):
    backends: list[Backend]
    named: set[str]
    """The backends that were asked for by name: it is an error if one of these can't start."""
    left_out: dict[str, str]
    """Each backend that a default choice passed over, and why."""
    reserves: Sequence[Backend] = ()
    """Those that a default choice takes only if there are quantised cases."""

    def for_dtypes(self, dtypes: Iterable[str]) -> Selection:
        if set(dtypes).isdisjoint(INTEGERS):
            return self
        return self._replace(backends=[*self.backends, *self.reserves], reserves=())

    def with_frameworks_of(self, cases: Sequence[Case], opset: int | None) -> Selection:
        """A pasted call's own framework is worth its slow start, so one backend of it joins."""
        wanted = set(pasted_frameworks(cases))
        backends, left_out = list(self.backends), dict(self.left_out)
        for name in [name for name in left_out if wanted and left_out[name] == _SLOW]:
            backend = backend_from(name, chosen_opset(opset))
            if backend.framework in wanted - {each.framework for each in backends}:
                backends.append(backend)
                del left_out[name]
        joined = self._replace(backends=backends, left_out=left_out)
        return joined.for_dtypes(case.dtype for case in cases)

    def judged_in(self, precision: str) -> Selection:
        known: tuple[Precision, ...] = get_args(Precision)
        if precision not in known:
            raise BadInput(f"unknown precision {quoted(str(precision))}; use {', '.join(known)}")
        for backend in self.backends:
            backend.precision = precision
        return self

    def for_cases(self, cases: Sequence[Case]) -> Selection:
        return self._replace(backends=[each.for_cases(cases) for each in self.backends])

    def infos(self, failures: Mapping[str, str]) -> list[BackendInfo]:
        """`failures` says, by name, why backends couldn't start."""
        return [
            each.info()._replace(failure=failures.get(each.name), named=each.name in self.named)
            for each in self.backends
        ]


@cache
def _known() -> dict[str, EntryPoint]:
    own = {
        name: EntryPoint(name, f"padcheck.backends.{place}", ENTRY_POINTS)
        for name, place in _BUILT_IN.items()
    }
    return own | {e.name: e for e in entry_points(group=ENTRY_POINTS) if e.name not in own}


def backend_names() -> list[str]:
    """Without the routes, which run only when they are named."""
    return list(_known())


def route_names() -> list[str]:
    return converters.names()


def one_for_each_framework(opset: int) -> list[Backend]:
    """A backend of each framework whose calls can be pasted. It needn't be installed to spell."""
    found: dict[str, Backend] = {}
    for name in _BUILT_IN:
        if (backend := backend_from(name, opset)).framework:
            found.setdefault(backend.framework, backend)
    return list(found.values())


def frameworks_by_module() -> dict[str, str]:
    """For those that Python code imports."""
    known = one_for_each_framework(DEFAULT_OPSET)
    return {e.modules[0]: e.framework for e in known if isinstance(e, PythonBackend) and e.modules}


def setup_names() -> dict[str, str]:
    """What `padcheck setup` takes, each with a backend that it installs."""
    names = {name: name for name in (*_known(), *route_names())}
    for name in _BUILT_IN:
        names.setdefault(backend_from(name).setup_name or name, name)
    return names


def backend_from(spec: str, opset: int = DEFAULT_OPSET) -> Backend:
    """Reads NAME, NAME@PYTHON or LABEL=FILE.py:FUNCTION. A route's name may have several parts."""
    name, at, written = spec.partition("@")
    name = name.strip().lower()
    parts = [part.strip() for part in name.split("+")]
    # A plug-in or a kernel may have taken a route's name before there was such a route.
    is_route = name not in _known() and parts[0] in route_names() and "=" not in name
    if name not in _known() and not is_route and ("=" in spec or ".py" in name):
        return _kernel(spec)
    location = os.path.expanduser(written) if at else None
    if is_route:
        from padcheck.backends.routes.names import route_from  # It imports three adapters.

        backend: Backend = route_from(name + at + written, parts, location, opset, _adapter)
    elif name not in _known() and parts[0] in _known():
        raise BadInput(f"{quoted(name)}: a route starts with one of: {', '.join(route_names())}")
    else:
        backend = _adapter(name)(name + at + written, location, opset)
    if location is not None and backend.language == "python" and not shutil.which(location):
        raise BadInput(f"{spec}: {location} isn't a program; give the path of a Python interpreter")
    return backend


def _adapter(name: str) -> type[Backend]:
    if name not in _known():
        raise BadInput(f"unknown backend {quoted(name)}; {_remedy_for(name)}")
    try:
        adapter: type[Backend] = _known()[name].load()
    except (ImportError, AttributeError) as error:
        raise BadInput(f"the backend {name} can't be loaded: {error}") from None
    return adapter


def _remedy_for(name: str) -> str:
    if "," in name or " " in name:
        return "give each backend a -b of its own"
    if name in _OTHER_NAMES:
        return f"did you mean {_OTHER_NAMES[name]}?"
    if family := [known for known in _known() if known.startswith(f"{name}-")]:
        return f"use one of: {', '.join(family)}"
    return suggest(name, [*_known(), *route_names(), "all"])


def _kernel(spec: str) -> Kernel:
    label, equals, place = spec.partition("=")
    file, _, function = place.rpartition(":")
    if not (label and equals and file and function.isidentifier()):
        raise BadInput(f"{quoted(spec)}: write a kernel as LABEL=FILE.py:FUNCTION")
    if label.lower() in (*_known(), "expect", "all"):
        raise BadInput(f"{quoted(label)} is one of padcheck's own names; choose another label")
    return Kernel(label, path=_python_file(file, f"{label}: "), function=function)


def function_from(spec: str) -> Kernel:
    """Reads FILE.py:FUNCTION."""
    file, _, function = spec.rpartition(":")
    if not (file and function.isidentifier()):
        raise BadInput(f"{quoted(spec)}: write the function as FILE.py:FUNCTION")
    return Kernel(function, path=_python_file(file), function=function)


def _python_file(file: str, lead_in: str = "") -> Path:
    path = Path(file).expanduser()
    if not path.is_file() or path.suffix != ".py":
        raise BadInput(f"{lead_in}{file} isn't a Python file; check the path")
    return path


def chosen_opset(opset: int | None) -> int:
    return DEFAULT_OPSET if opset is None else check_opset(opset)


def nearest_opset(named: int | None) -> int:
    """To a model's. Window ops are the same in newer ones, which a runtime may not read yet."""
    return min(max(named or DEFAULT_OPSET, FIRST_OPSET), DEFAULT_OPSET)


def select(specs: Sequence[str], opset: int | None = None) -> Selection:
    """With no specs: the installed backends that start quickly. `all` adds the slow ones."""
    opset = chosen_opset(opset)
    chosen: dict[str, Backend] = {}
    problems: list[str] = []
    everything = any(spec.lower() == "all" for spec in specs)
    for spec in specs:
        try:
            if spec.lower() != "all":
                backend = backend_from(spec, opset)
                if remedy := backend.missing():
                    raise BadInput(f"{backend.name} isn't installed; {remedy}")
                if chosen.setdefault(backend.name, backend) != backend:
                    raise BadInput(f"the label {quoted(backend.name)} is used twice; change one")
        except BadInput as error:
            problems += error.problems
    if problems:
        raise BadInput(*problems)
    named, left_out, reserves = set(chosen), {}, []
    if everything or not specs:
        for name in _known():
            if name not in chosen:
                try:
                    backend = backend_from(name, opset)
                except BadInput:
                    left_out[name] = "can't be loaded"
                    continue
                if backend.only_quantised:
                    reserves += [] if backend.missing() else [backend]
                elif backend.missing():
                    left_out[name] = "not installed"
                elif backend.slow and not everything:
                    left_out[name] = _SLOW
                else:
                    chosen[name] = backend
    return Selection(list(chosen.values()), named, left_out, reserves)


def select_with_functions(
    backends: Sequence[str | Callable[..., object]], opset: int | None = None
) -> Selection:
    """For the Python API, in which a backend may also be a kernel's own function."""
    specs = [each for each in backends if isinstance(each, str)]
    selection = select(specs, opset) if specs or not backends else Selection([], set(), {})
    for kernel in [FunctionKernel.of(each) for each in backends if callable(each)]:
        if kernel.name in [backend.name for backend in selection.backends]:
            raise BadInput(f"two backends are named {kernel.name}; rename one function")
        selection.backends.append(kernel)
        selection.named.add(kernel.name)
    return selection
