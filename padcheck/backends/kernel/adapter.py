"""A user's own kernel: function(case, x, weights) in a Python file."""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

import numpy as np

from padcheck.backends.backend import Launch
from padcheck.backends.call import Call, python_float, require_covered
from padcheck.backends.kernel.imports import SEARCH
from padcheck.backends.programs import in_an_old_layout
from padcheck.backends.python.backend import PythonBackend
from padcheck.backends.typed import require_opted_in
from padcheck.core.case import Case
from padcheck.core.dtypes import INTEGERS
from padcheck.core.errors import BadInput
from padcheck.core.grid import Grid, weights_grid
from padcheck.core.layer import Array, Tensors
from padcheck.core.typed_cases import output_type
from padcheck.ops.registry import CASES

_LOADER = """\
import importlib.util
import sys
from types import SimpleNamespace

sys.path.insert(0, {folder!r})
spec = importlib.util.spec_from_file_location({module!r}, {path!r})
module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
kernel = getattr(module, {function!r})"""

_UNPICKLER = """\
import pickle
import sys
from types import SimpleNamespace

sys.path[:0] = {paths!r}
kernel = pickle.loads({pickled!r})"""

_OLDEST_WORKERS_PROTOCOL = 4
_NOT_FOR_KERNELS = {"expect", "observed"}
_TENSOR_KEYS = {"input": "x", "weights": "w", "cotangent": "dy"}

_OPT_INS = ("grad", *[feature for cls in CASES.values() for feature in cls.opt_ins])
_ASKING_FOR_DTYPE = (
    "(lambda asked: [*map(str, asked)] if isinstance(asked, (list, tuple, set, frozenset)) "
    "else asked is True)(getattr(kernel, 'dtype', None))"
)


@dataclass(slots=True)
class KernelCall(Call):
    keys: dict[str, object] = field(default_factory=dict)
    """The attributes that `code` gives the kernel's case, besides the tensors."""
    keywords: str = ""
    """The part of `code` that lists them."""


def _keywords(keys: Mapping[str, object]) -> str:
    return ", ".join([f"{key}={_source(value)}" for key, value in keys.items()])


def _calling(keywords: str, call: Call) -> str:
    given = {key: name if name in call.arrays else None for key, name in _TENSOR_KEYS.items()}
    tensors = ", ".join([f"{key}={name}" for key, name in given.items()])
    return f"case = SimpleNamespace({keywords}, {tensors})\ny = kernel(case, x, {given['weights']})"


@cache
def _other_ops_keys(op: str) -> tuple[dict[str, object], str]:
    """Keys that only other ops have, so that one kernel can read `case.ceil` on any op.

    They come with their source.
    """
    fields = {key: each for cls in CASES.values() for key, each in cls.model_fields.items()}
    keys = {
        key: None if each.is_required() or each.validate_default else each.default
        for key, each in fields.items()
        if key not in CASES[op].model_fields and key not in _TENSOR_KEYS
    }
    return keys, _keywords(keys)


def _quant_keys(case: Case, data: Tensors) -> dict[str, object]:
    """Each is a dict of scale and zero_point, or None where nothing is quantised."""
    kind = case.number_type
    grids = {
        "quant": kind,
        "weights_quant": weights_grid(data.w)
        if case.dtype in INTEGERS and data.w is not None
        else None,
        "output_quant": output_type(case, data),
    }
    return {
        key: {"scale": g.scale, "zero_point": g.zero_point} if isinstance(g, Grid) else None
        for key, g in grids.items()
    }


def _source(value: object) -> str:
    if isinstance(value, tuple) and value and isinstance(value[0], float):
        return f"({', '.join(map(python_float, value))},)"
    return python_float(value) if isinstance(value, float) else ascii(value)


def _module_name(path: Path) -> str:
    """The file's own where that is free, so that a process that the kernel spawns can import it."""
    found = PathFinder.find_spec(path.stem, [str(path.parent)])
    is_importable = found is not None and found.origin == str(path)
    # Under one of these names, the file would replace a module that the worker has imported.
    is_taken = path.stem in (*sys.stdlib_module_names, "numpy", "__main__")
    return path.stem if is_importable and not is_taken else "user_kernel"


@dataclass
class Kernel(PythonBackend):
    path: Path = Path()
    function: str = ""

    title = "the kernel"
    modules = distributions = ()
    version = "''"
    no_ports = "padcheck writes no code for a kernel of your own"
    asks = {name: f"bool(getattr(kernel, {name!r}, False))" for name in _OPT_INS}
    asks["dtype"] = _ASKING_FOR_DTYPE
    asks["callable"] = "kernel.__call__ and 1"

    @property
    def is_a_framework(self) -> bool:
        return False

    @property
    def code_base(self) -> str:
        return self.name

    @property
    def takes_one_step_at_a_time(self) -> bool:
        return True

    def prelude(self) -> str:
        path = self.path.absolute()
        names = {"folder": str(path.parent), "module": _module_name(path), "path": str(path)}
        return _LOADER.format(**names, function=self.function)

    def launch(self, quick: bool) -> Launch:
        launch = super().launch(quick)
        env = {"PYTHONDONTWRITEBYTECODE": "1"}
        return launch._replace(env=env, setup={**launch.setup, "kernel": True})

    def require_asked_for(self, feature: str) -> None:
        require_covered(self.facts.get(feature), f"{self.function}.{feature} isn't set")

    def require_dtype(self, case: Case) -> None:
        require_opted_in(self.function, self.facts.get("dtype"), case.dtype)

    def plain_call(self, x: Array) -> Call:
        """function(x), for a function that knows nothing of cases."""
        return Call("y = kernel(x)", {"x": x})

    def imports_call(self, modules: Sequence[str]) -> Call:
        """Its result is 1 for each of the modules that the function uses, and 0 for the others."""
        return Call(f"wanted = {list(modules)!r}{SEARCH}", {"x": np.zeros(1, np.float32)})

    def spell(self, case: Case, data: Tensors) -> Call:
        if case.grad:
            self.require_asked_for("grad")
        call = KernelCall("", Call.of("", data._replace(bias=None)).arrays)
        if data.dy is not None:
            call.arrays["dy"] = data.dy
        case = in_an_old_layout(case)
        own = case.field_values()
        for key in (*_NOT_FOR_KERNELS, *_TENSOR_KEYS):
            own.pop(key, None)
        if case.dtype != "float32":
            own |= _quant_keys(case, data)
            own |= {} if data.bias is None else {"bias": tuple(data.bias.tolist())}
        others, others_source = _other_ops_keys(case.op)
        call.keys, call.keywords = own | others, f"{_keywords(own)}, {others_source}"
        call.code = _calling(call.keywords, call)
        return call

    def fuse(self, calls: Sequence[Call]) -> Call:
        """The keys travel as data, since compiling them costs more than most kernels do."""
        (call,) = calls
        if not isinstance(call, KernelCall):
            return call
        keys = np.frombuffer(pickle.dumps(call.keys, _OLDEST_WORKERS_PROTOCOL), np.uint8)
        code = call.code.replace(call.keywords, "**pickle.loads(keys.tobytes())")
        return Call(f"import pickle\n{code}", call.arrays | {"keys": keys})


@dataclass
class FunctionKernel(Kernel):
    """A kernel given to the Python API. It is pickled, so that it too runs in a worker."""

    loader: str = field(default="", repr=False)

    @classmethod
    def of(cls, function: Callable[..., object]) -> FunctionKernel:
        import cloudpickle  # Only the Python API needs it.

        name = getattr(function, "__name__", "kernel").strip("<>")
        try:
            pickled = cloudpickle.dumps(function)
        except Exception as error:
            remedy = "create that inside the function, or in a module that can be imported"
            raise BadInput(f"{name} can't be sent to a worker ({error}); {remedy}") from None
        loader = _UNPICKLER.format(paths=[os.path.abspath(p) for p in sys.path], pickled=pickled)
        return cls(name, function=name, loader=loader)

    def prelude(self) -> str:
        return self.loader
