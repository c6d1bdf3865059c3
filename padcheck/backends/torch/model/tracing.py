"""In a worker: runs a live model once, and records the ATen ops that it calls.

In inference mode, an op such as conv2d reaches a dispatch mode whole, as it stands in an exported
program. So one reader serves both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

# By name, so that type checkers needn't read all of torch.
torch: Any = import_module("torch")
_DispatchMode: Any = import_module("torch.utils._python_dispatch").TorchDispatchMode
_WeakKeys: Any = import_module("torch.utils.weak").WeakIdKeyDictionary

_PACKED = ("stride", "padding", "output_padding", "dilation", "groups")


class TooManyOps(BaseException):
    """No Exception, so that the model's own code doesn't catch it."""


class Trace(_DispatchMode):  # type: ignore[misc]
    def __init__(self, model: Any, run_op: Callable[..., Any], most_nodes: int) -> None:
        super().__init__()
        self._run_op, self._most_nodes = run_op, most_nodes
        self._paths = {module: path for path, module in model.named_modules()}
        self._names = _WeakKeys()
        self._modules: list[tuple[str, str]] = [("", "")]
        self.nodes: list[list[Any]] = []
        self.tensors: list[list[Any]] = []
        """A tensor's name is its place here."""
        self.failed_at: list[Any] | None = None
        """The innermost module that raised, and the op that did, if it was one."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise the first op imports the compiler, which takes seconds."""
        return False

    def __torch_dispatch__(
        self, op: Any, types: object, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if len(self.nodes) >= self._most_nodes:
            raise TooManyOps
        name = op._schema.name.replace("aten::", "").replace("::", ".")
        given: dict[str, Any] = {}
        parameters = (each.name for each in op._schema.arguments)
        for key, value in [*zip(parameters, args, strict=False), *(kwargs or {}).items()]:
            is_packed = key == "packed_weight" and "conv" in name
            given.update(self._unpacked(value) if is_packed else {key: self._described(value)})
        self.failed_at = [self._modules[-1], name]
        result = self._run_op(op, args, kwargs or {})
        self.failed_at = None
        results = result if isinstance(result, list | tuple) else [result]
        outputs = [self.named_anew(each) for each in results if isinstance(each, torch.Tensor)]
        if outputs:
            self.nodes.append([name, given, outputs, self._modules[-1]])
        return result

    def named_anew(self, tensor: Any) -> str:
        """An op in place gives its input back, which is another tensor to the graph."""
        quant = None
        if tensor.is_quantized and tensor.qscheme() == torch.per_tensor_affine:
            quant = {"scale": tensor.q_scale(), "zero_point": tensor.q_zero_point()}
        shape = [] if tensor.is_nested else list(tensor.shape)
        self.tensors.append([shape, str(tensor.dtype).removeprefix("torch."), quant])
        name = self._names[tensor] = str(len(self.tensors) - 1)
        return name

    def _described(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return {"tensor": self._names.get(value) or self.named_anew(value)}
        if isinstance(value, list | tuple):
            return [self._described(each) for each in value]
        return value if isinstance(value, int | float | str) else None

    def _unpacked(self, packed: Any) -> dict[str, Any]:
        """A quantised convolution keeps its settings with its weights."""
        weight, bias = packed.unpack()
        given = {key: getattr(packed, key)() for key in _PACKED} | {"weight": weight, "bias": bias}
        return {key: self._described(value) for key, value in given.items()}

    @contextmanager
    def recording(self) -> Iterator[None]:
        """TorchScript's optimiser would replace ops with others of its own."""
        hooks = torch.nn.modules.module
        with (
            hooks.register_module_forward_pre_hook(self._enter),
            hooks.register_module_forward_hook(self._leave),
            torch.jit.optimized_execution(False),
            self,
        ):
            try:
                yield
            except Exception:
                self.failed_at = self.failed_at or [self._modules[-1], "forward"]
                raise

    def _enter(self, module: Any, inputs: object) -> None:
        """A module that forward makes on the way has no path, and counts as its maker's code."""
        kind = type(module)
        if torch.nn.utils.parametrize.is_parametrized(module):
            kind = kind.__base__ or kind
        own = (self._paths.get(module, ""), f"{kind.__module__}.{kind.__qualname__}")
        self._modules.append(own if module in self._paths else self._modules[-1])

    def _leave(self, module: Any, inputs: object, output: object) -> None:
        self._modules.pop()
