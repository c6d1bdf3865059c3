"""PyTorch under torch.compile, with its default compiler, Inductor."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from padcheck.backends.backend import Listing
from padcheck.backends.call import Call, require_covered
from padcheck.backends.python.functions import compiled_alone, compiled_together
from padcheck.backends.torch.adapter import Torch
from padcheck.core.case import Case
from padcheck.core.layer import Tensors

# With fullgraph, whatever can't be compiled raises, and nothing runs eagerly in its place.
_COMPILE = "torch.compile(fullgraph=True, dynamic=False)"
# A function may be recompiled only a few times, and many cases share a function's source.
_FORGET = "torch.compiler.reset()"
_CONSTRUCTION = re.compile(r"torch\.nn\.\w+\((?:[^()]|\([^()]*\))*\)")


def _with_layers_built_first(code: str) -> str:
    """A model is built before it is compiled, and Dynamo refuses to trace a new Parameter."""
    built: list[str] = []

    def name_of(found: re.Match[str]) -> str:
        name = f"module{len(built) + 1}"
        built.append(f"{name} = {found[0]}\n")
        return name

    code = _CONSTRUCTION.sub(name_of, code)
    return "\n".join(["".join(built), code]) if built else code


@dataclass(slots=True)
class _Forward(Call):
    """As in training, only the forward pass is handed over, and autograd is called outside it."""

    variable: str | None = None
    """The array whose gradient is wanted."""

    def without_cotangent(self) -> Call:
        return Call(self.code, {name: a for name, a in self.arrays.items() if name != "dy"})


class TorchCompile(Torch):
    forks_safely = False
    slow = True
    dtypes = ()
    fuses = 25
    env = {
        "TORCH_COMPILE_DISABLE": "0",
        "TORCHDYNAMO_DISABLE": "0",
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
    }

    def missing(self) -> str | None:
        compiler = os.environ.get("CXX", "clang++" if sys.platform == "darwin" else "g++")
        no_compiler = None if shutil.which(compiler) else f"install the C++ compiler {compiler}"
        return super().missing() or no_compiler

    def script_env(self) -> dict[str, str]:
        return {}

    def trial_call(self) -> Call:
        """The first compilation is far slower than the rest, and no case should be timed on it."""
        return _Forward("y = x + 1", {"x": np.zeros(64, np.float32)})

    def spell(self, case: Case, data: Tensors) -> Call:
        call = super().spell(case, data)
        is_sized = "torch.nn.Lazy" not in call.code
        require_covered(
            is_sized, "padcheck compiles no lazy layer; give in_channels to a plain one"
        )
        variable = {"input": "x", "weights": "w", None: None}[case.grad]
        placing = call.form, call.place_weights, call.restore
        return _Forward(call.code, call.arrays, *placing, variable, remark=call.remark)

    def differentiate(self, case: Case, code: str, variable: str) -> str:
        """The gradient is taken later, around the compiled function."""
        return code

    def listing(self, call: Call) -> Listing:
        assert isinstance(call, _Forward)
        code = _with_layers_built_first(compiled_alone(call.without_cotangent(), _COMPILE))
        if name := call.variable:
            code = f"{name}.requires_grad_()\n\n{code}\n(y,) = torch.autograd.grad(y, {name}, dy)"
        return Listing(self.prelude(), call.arrays, code)

    def fuse(self, calls: Sequence[Call]) -> Call:
        if len(calls) == 1:
            return Call(f"{_FORGET}\n{self.listing(calls[0]).code}", calls[0].arrays)
        forwards = [call for call in calls if isinstance(call, _Forward)]
        together = compiled_together([call.without_cotangent() for call in forwards], _COMPILE)
        wanted = {n: f"{call.variable}{n}" for n, call in enumerate(forwards) if call.variable}
        cotangents = {f"dy{n}": calls[n].arrays["dy"] for n in wanted}
        lines = [_FORGET, *[f"{name}.requires_grad_()" for name in wanted.values()]]
        lines.append(_with_layers_built_first(together.code))
        if wanted:
            lists = [f"y[{n}]" for n in wanted], wanted.values(), cotangents
            results, variables, given = (f"[{', '.join(names)}]" for names in lists)
            lines.append(f"{results} = torch.autograd.grad({results}, {variables}, {given})")
        return Call("\n".join(lines), together.arrays | cotangents)
