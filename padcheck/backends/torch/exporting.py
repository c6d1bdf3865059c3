"""PyTorch's calls as the module that a user would hand to a converter."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from textwrap import indent

from padcheck.backends.call import Call, require_covered, suffixes_for
from padcheck.backends.routes.converter import Signatures
from padcheck.backends.routes.source import Source, Written, weights_of
from padcheck.core.layer import Array

_MEMORY_FORMAT = re.compile(r"\.contiguous\(memory_format=[\w.]+\)")
_CONSTRUCTOR = re.compile(r"torch\.nn\.[A-Z]\w*")
_PARAMETER = "torch.nn.Parameter(torch.from_numpy({}))"


class _IntoModule(ast.NodeTransformer):
    """Moves layers and weights out of a call's code, and into the lines of `__init__`."""

    def __init__(self, weights: Sequence[str]) -> None:
        self.weights = weights
        self.built: list[str] = []
        self._layers = 0

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self.weights:
            return node
        self.built.append(f"self.{node.id} = {_PARAMETER.format(node.id)}")
        return ast.Name(f"self.{node.id}")

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        """A layer that is given a name gets its weights in the next statement."""
        is_layer = _builds_a_layer(node.value)
        visited = self.generic_visit(node)
        return None if is_layer else visited

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _builds_a_layer(node):
            self._layers += 1
            self.built.append(f"{self._last_layer} = {ast.unparse(node)}")
            return ast.Name(self._last_layer)
        if ast.unparse(node.func) != "torch.func.functional_call":
            return self.generic_visit(node)
        _, weights, x, *more = node.args
        assert isinstance(weights, ast.Dict)
        for key, value in zip(weights.keys, weights.values, strict=True):
            assert isinstance(key, ast.Constant)
            parameter = _PARAMETER.format(ast.unparse(value))
            self.built.append(f"{self._last_layer}.{key.value!s} = {parameter}")
        keywords = [each for call in more if isinstance(call, ast.Call) for each in call.keywords]
        return ast.Call(ast.Name(self._last_layer), [x], keywords)

    @property
    def _last_layer(self) -> str:
        return f"self.layer{self._layers}"


def _builds_a_layer(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and bool(_CONSTRUCTOR.fullmatch(ast.unparse(node.func)))


def _module(
    name: str, weights: Sequence[str], built: Sequence[str], inputs: str, forward: str
) -> str:
    methods = [f"def forward(self, {inputs}):\n{indent(forward, '    ')}"]
    if built:
        body = indent("\n".join(["super().__init__()", *dict.fromkeys(built)]), "    ")
        methods.insert(0, f"def __init__({', '.join(['self', *weights])}):\n{body}")
    return f"class {name}(torch.nn.Module):\n" + indent("\n\n".join(methods), "    ") + "\n"


def _module_of(name: str, call: Call) -> str:
    rewriter = _IntoModule(list(weights_of(call)))
    forward = ast.unparse(rewriter.visit(ast.parse(call.code)))
    return _module(name, rewriter.weights, rewriter.built, "x", f"{forward}\nreturn y")


class TorchSource(Source):
    def exportable(self, call: Call) -> Call:
        """A memory format belongs to a tensor, and not to an exported model."""
        is_sized = "torch.nn.Lazy" not in call.code
        require_covered(is_sized, "padcheck exports no lazy layer; give in_channels to a plain one")
        return replace(call, code=_MEMORY_FORMAT.sub("", call.code))

    def model(self, calls: Sequence[Call], signatures: Signatures) -> Written:
        classes, made, constants = [], [], dict[str, Array]()
        for suffix, call in zip(suffixes_for(calls), calls, strict=True):
            constants |= (own := weights_of(call, suffix))
            classes.append(_module_of(f"Layer{suffix}", call))
            made.append(f"Layer{suffix}({', '.join(own)})")
        if len(calls) > 1:
            names = [each.input for each in signatures]
            built = [f"self.of_{name} = {layer}" for name, layer in zip(names, made, strict=True)]
            results = ", ".join(f"self.of_{name}({name})" for name in names)
            classes.append(_module("Layers", [], built, ", ".join(names), f"return {results}"))
            made = ["Layers()"]
        examples = "".join(f"torch.zeros{each.shape}, " for each in signatures).rstrip()
        lines = [*classes, f"layer = {made[0]}.eval()", f"example = ({examples})"]
        return Written("\n".join(lines), constants)


def dynamic_shapes(signatures: Signatures) -> str | None:
    """The argument of that name for torch.export, if any axis is dynamic."""
    if not any(each.dynamic for each in signatures):
        return None
    by_input = [
        ", ".join(f"{axis}: torch.export.Dim.DYNAMIC" for axis in each.dynamic)
        for each in signatures
    ]
    return f"({''.join(f'{{{axes}}}, ' for axes in by_input).rstrip()})"
