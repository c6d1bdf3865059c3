"""Parses one call, in Python or JavaScript, into plain values. Nothing is ever evaluated."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from padcheck.core.text import quoted

LONGEST_CALL = 10_000
_AS_PAGES_WRITE = str.maketrans(
    {
        "\N{LEFT SINGLE QUOTATION MARK}": "'",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
        "\N{LEFT DOUBLE QUOTATION MARK}": '"',
        "\N{RIGHT DOUBLE QUOTATION MARK}": '"',
        "\N{MINUS SIGN}": "-",
        "\N{NO-BREAK SPACE}": " ",
    }
)
_LEAD_IN = re.compile(
    r"""(>>>\s*)?
    (\([\w.-]+\):\s*(\d+\ x\ )?           # A module's name, as print(model) shows it.
    |((const|let|var)\s+)?[\w.]+(\s*,\s*\w+)*\s*=\s*
    |(const|let|var)\s*\{[\w\s,:]*\}\s*=\s*
    |return\s+)?""",
    re.VERBOSE,
)
_ENDING = re.compile(r"(?<=\))\s*[;,]?\s*((#|//).*)?$")
_JAVASCRIPT_PIECE = re.compile(r"""  '[^']*' | "[^"]*" | /\*.{,200}?\*/ | \w+ | \s+ | .  """, re.X)

_ONNX_TEXT = re.compile(r"(\w+)\s*<[^<>]*>\s*\([^()]*\)")
_SEQUENTIAL = re.compile(r"(\w+\.)*Sequential\b")
_USE_STEPS = "give each layer to check as a call of its own, in a case's steps"
_IMAGE_MAKER = re.compile(r"(PIL\.)?Image\.(open|fromarray)")
_TENSOR_MAKER = re.compile(r"(tf1?|tensorflow)\.(constant|convert_to_tensor)")
_TENSOR = re.compile(r"(self\.)?\w+|[\w.]+\.(weight|kernel|bias)")
_NODE_MAKER = re.compile(r"((onnx\.)?helper\.)?make_node")


class CallProblem(Exception):
    """Why a call can't be read. `argument` names the one at fault, if one is."""

    def __init__(self, message: str, argument: str = "") -> None:
        super().__init__(f"{argument}: {message}" if argument else message)
        self.message, self.argument = message, argument


class Name:
    """A plain or dotted name: a tensor, or one of the framework's constants."""

    def __init__(self, text: str, negated: bool = False) -> None:
        self.text, self.negated = text, negated

    @property
    def is_plain(self) -> bool:
        return "." not in self.text and not self.negated

    def __repr__(self) -> str:
        return f"-{self.text}" if self.negated else self.text


def is_tensor_name(value: object) -> bool:
    """Not any dotted name, since x.T and x.mT are other tensors than x."""
    return isinstance(value, Name) and not value.negated and bool(_TENSOR.fullmatch(value.text))


class Invocation(NamedTuple):
    callee: str
    positional: tuple[Any, ...]
    keywords: Mapping[str, Any]
    applied: Invocation | None = None
    """What a layer is then called with, as in `Layer(...)(x)`. Its callee is any model round it."""
    node_inputs: Any = None
    """For ONNX's make_node, which names a node's inputs and doesn't give their values."""
    warnings: tuple[str, ...] = ()
    """From a reader that rewrote it."""


def parse_call(text: str) -> Invocation:
    if len(text) > LONGEST_CALL:
        raise CallProblem(f"longer than the limit of {LONGEST_CALL:,} characters; give one call")
    source = text.translate(_AS_PAGES_WRITE).strip().strip("`")
    source = _ENDING.sub("", _LEAD_IN.sub("", source, count=1))
    source = _as_python_writes(source)
    try:
        node = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        if source.count("(") > source.count(")"):
            remedy = "close it, and inside YAML's { } put the whole call in quotes"
            raise CallProblem(f"{quoted(source)} leaves a bracket open; {remedy}") from None
        raise _not_a_call(source) from None
    if not isinstance(node, ast.Call):
        raise _not_a_call(source)
    # TF.js writes layer.apply(x) for Python's layer(x).
    is_apply = isinstance(node.func, ast.Attribute) and node.func.attr == "apply"
    layer = node.func.value if isinstance(node.func, ast.Attribute) and is_apply else node.func
    if isinstance(layer, ast.Call):
        return _invocation(layer, source)._replace(applied=_arguments("", node, source))
    made = _invocation(node, source)
    return _as_its_op(made) if _NODE_MAKER.fullmatch(made.callee) else made


def _as_its_op(made: Invocation) -> Invocation:
    """make_node('MaxPool', inputs, outputs, ...) is onnx.MaxPool(...)."""
    own = ("op_type", "inputs", "outputs", "name", "doc_string", "domain")
    attributes = dict(zip(own, made.positional, strict=False)) | dict(made.keywords)
    op_type, inputs, outputs, _, _, domain = (attributes.pop(name, None) for name in own)
    is_named = isinstance(op_type, str) and op_type.isidentifier()
    if not is_named or not isinstance(inputs, list | tuple) or len(made.positional) > len(own):
        example = "make_node('MaxPool', ['x'], ['y'], kernel_shape=[2, 2])"
        raise CallProblem(f"write the op and its inputs out, as in {example}")
    if domain not in (None, "", "ai.onnx"):
        raise CallProblem("padcheck reads only ONNX's own ops; remove it", "domain")
    if isinstance(outputs, list | tuple) and any(outputs[1:]):
        raise CallProblem("padcheck checks only the first; remove the others", "outputs")
    return Invocation(f"onnx.{op_type}", (), attributes, node_inputs=inputs)


def _as_python_writes(source: str) -> str:
    """Drops JavaScript's /* comments */, and writes its {x, y: 1} out as {x: x, y: 1}."""
    pieces: list[str] = []
    brackets: list[str] = []
    marks: list[int] = []
    for piece in _JAVASCRIPT_PIECE.findall(source):
        if piece in (",", "}") and brackets[-1:] == ["{"] and len(marks) > 1:
            before, name = (pieces[at] for at in marks[-2:])
            if before in ("{", ",") and name.isidentifier():
                pieces[marks[-1]] = f"{name}: {name}"
        if piece in ("(", "[", "{"):
            brackets.append(piece)
        elif piece in (")", "]", "}"):
            del brackets[-1:]
        pieces.append(" " if piece.startswith("/*") else piece)
        if not pieces[-1].isspace():
            marks.append(len(pieces) - 1)
    return "".join(pieces)


def _not_a_call(source: str) -> CallProblem:
    remedy = "write it as in nn.MaxPool2d(3, 2)"
    if _SEQUENTIAL.match(source):
        remedy = _USE_STEPS
    elif onnx_text := _ONNX_TEXT.fullmatch(source):
        remedy = f"write onnx.{onnx_text[1]}(...), with its attributes and constant inputs by name"
    return CallProblem(f"{quoted(source)} isn't one call; {remedy}")


def _invocation(node: ast.Call, source: str) -> Invocation:
    if callee := _dotted(node.func):
        if layer := _layer_held(callee, node):
            return _invocation(layer, source)._replace(applied=Invocation(callee, (Name("x"),), {}))
        return _arguments(callee, node, source)
    if not (isinstance(node.func, ast.Attribute) and isinstance(node.func.value, ast.Call)):
        raise _not_a_call(source)
    if _is_new_image(node.func.value):
        return _arguments(f"img.{node.func.attr}", node, source)
    reason = f"{quoted(node.func.attr)} is called on another call's result"
    raise CallProblem(f"{reason}; give only the call to check, or several in a case's steps")


def _layer_held(callee: str, node: ast.Call) -> ast.Call | None:
    """The layer in model.add(LAYER), or in a Sequential of one."""
    held = [*node.args, *[each.value for each in node.keywords if each.arg != "name"]]
    is_sequential = _SEQUENTIAL.fullmatch(callee)
    if is_sequential and len(held) == 1 and isinstance(held[0], ast.List):
        held = held[0].elts
    if len(held) == 1 and isinstance(held[0], ast.Call):
        return held[0] if is_sequential or callee.endswith(".add") else None
    if is_sequential:
        raise CallProblem(f"padcheck reads a Sequential only of one layer; {_USE_STEPS}")
    return None


def _is_new_image(node: ast.Call) -> bool:
    """Whether it only makes the Pillow image for which the case's input stands."""
    made: ast.expr = node
    if isinstance(node.func, ast.Attribute) and node.func.attr == "convert":
        # Other modes change how it is resized: always by nearest, or weighted by alpha.
        modes = [each.value if isinstance(each, ast.Constant) else None for each in node.args]
        made = node.func.value if modes in (["RGB"], ["L"], ["F"]) else node
    return bool(_IMAGE_MAKER.fullmatch(_callee_of(made)))


def _callee_of(node: ast.expr) -> str:
    return (_dotted(node.func) or "") if isinstance(node, ast.Call) else ""


def _is_literal_tensor(node: ast.Call) -> bool:
    """tf.constant([...]), which is what TensorFlow makes of the list anyway."""
    types = [f"{each.arg}={_dotted(each.value)}" for each in node.keywords]
    return (
        bool(_TENSOR_MAKER.fullmatch(_callee_of(node)))
        and [type(each) for each in node.args] in ([ast.List], [ast.Tuple])
        and types in ([], ["dtype=tf.int32"], ["dtype=tf.float32"])
    )


def _arguments(callee: str, node: ast.Call, source: str) -> Invocation:
    positional = [_value(each, f"argument {n}", source) for n, each in enumerate(node.args, 1)]
    keywords = {}
    for keyword in node.keywords:
        if keyword.arg is None:
            raise CallProblem("** hides the arguments; write each one out")
        if keyword.arg in keywords:
            raise CallProblem("is given twice; keep one of them", keyword.arg)
        keywords[keyword.arg] = _value(keyword.value, keyword.arg, source)
    return Invocation(callee, tuple(positional), keywords)


def _dotted(node: ast.expr | None) -> str | None:
    parts: list[str] = []
    while isinstance(node, ast.Attribute):
        parts.insert(0, node.attr)
        node = node.value
    return ".".join([node.id, *parts]) if isinstance(node, ast.Name) else None


def _value(node: ast.expr, argument: str, source: str) -> Any:
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float | str | None):
        return _small_enough(node.value, argument)
    if name := _dotted(node):
        return Name(name)
    if isinstance(node, ast.Call) and _is_literal_tensor(node):
        return _value(node.args[0], argument, source)
    if isinstance(node, ast.List | ast.Tuple):
        entries = [_value(entry, argument, source) for entry in node.elts]
        return entries if isinstance(node, ast.List) else tuple(entries)
    if isinstance(node, ast.Dict) and all(keys := [_key(key) for key in node.keys]):
        if len(set(keys)) < len(keys):
            raise CallProblem("has one key twice; keep one of them", argument)
        pairs = zip(keys, node.values, strict=True)
        return {key: _value(entry, key, source) for key, entry in pairs}
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        if isinstance(node.operand, ast.Constant) and isinstance(node.operand.value, int | float):
            return -_small_enough(node.operand.value, argument)
        if name := _dotted(node.operand):
            return Name(name, negated=True)
    written = ast.get_source_segment(source, node) or ""
    remedy = "write math.inf or -math.inf" if "inf'" in written.replace('"', "'") else ""
    reason = f"{quoted(written)} isn't a literal or a name, and padcheck evaluates nothing"
    raise CallProblem(f"{reason}; {remedy or 'write its value, or a name for a tensor'}", argument)


def _small_enough(value: Any, argument: str) -> Any:
    """Python refuses to print a very long integer, so no later message could show it."""
    if isinstance(value, int) and value.bit_length() > sys.float_info.max_exp:
        raise CallProblem("is too large a number; write a smaller one", argument)
    return value


def _key(node: ast.expr | None) -> str:
    """JavaScript leaves an object's keys unquoted. Empty for what is no key."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return node.id if isinstance(node, ast.Name) else ""
