"""Writes a port's formulas in a framework's own words."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from padcheck.ops.basic.formulas import LENGTHS, MARKED, parts

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Lt: "<",
    ast.Eq: "==",
}
_BINDING = {"<": 0, "==": 0, "+": 1, "-": 1, "*": 2, "/": 2, "//": 2, "%": 2}
_WHOLE_TERM = 3
_MAKES_ARRAY = ("arange", "column")
_TAKES_REALS = ("/", "sin", "cos", "exp", "real")
_LENGTH_NAMES = {"N": "in_n", "C": "in_c", "D": "in_d", "H": "in_h", "W": "in_w"}


class Term(NamedTuple):
    text: str
    is_array: bool = False
    is_real: bool = False
    number: float | None = None
    """If it is a literal."""
    binding: int = _WHOLE_TERM
    """How tightly its outermost operator binds."""


class Writer(ABC):
    """Walks formulas, and settles which terms are arrays and which are real numbers."""

    def __init__(self) -> None:
        self.known: dict[str, Term] = {}

    @abstractmethod
    def length(self, axis: str) -> Term: ...

    @abstractmethod
    def define(self, name: str, term: Term) -> str:
        """Gives the text by which later terms read it."""

    @abstractmethod
    def spell(self, function: str, given: Sequence[Term], result: Term) -> Term:
        """`result` with its text. `function` may be an operator."""

    @abstractmethod
    def cast(self, term: Term) -> Term:
        """A whole number that is no literal, where it meets a real one."""

    def written(self, marked: str) -> Term:
        definitions, expression = parts(marked)
        for name, text in definitions.items():
            if name not in self.known:
                term = self._term(ast.parse(text, mode="eval").body)
                self.known[name] = Term(self.define(name, term), term.is_array, term.is_real)
        return self._term(ast.parse(expression, mode="eval").body)

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Name(id=name):
                return self.length(name) if name in LENGTHS else self.known[name]
            case (
                ast.BinOp(left=left, op=operator, right=right)
                | ast.Compare(left=left, ops=[operator], comparators=[right])
            ):
                return self._applied(OPERATORS[type(operator)], [left, right])
            case ast.Call(func=ast.Name(id=function), args=given):
                return self._applied(function, given)
        number = ast.literal_eval(node)
        return Term(repr(number), is_real=isinstance(number, float), number=number)

    def _applied(self, function: str, nodes: Sequence[ast.expr]) -> Term:
        given = [self._term(node) for node in nodes]
        if function == "floor" and not given[0].is_real:
            return given[0]
        is_real = function in _TAKES_REALS or any(term.is_real for term in given)
        if is_real:
            conditions = int(function == "where")
            given[conditions:] = map(self._real, given[conditions:])
        if function == "real":
            return given[0]
        is_array = function in _MAKES_ARRAY or any(term.is_array for term in given)
        is_real = is_real and function not in ("floor", "<", "==")
        return self.spell(function, given, Term("", is_array, is_real))

    def _real(self, term: Term) -> Term:
        if term.is_real:
            return term
        return (self.cast(term) if term.number is None else term)._replace(is_real=True)


class Dialect(NamedTuple):
    """A framework's words. Each text has a slot for each operand, or `{all}` for all of them."""

    length: str
    """Takes the number of x's axis."""
    of_arrays: Mapping[str, str]
    of_numbers: Mapping[str, str] = {"maximum": "max({}, {})", "minimum": "min({}, {})"}
    """An operator that neither of these two has is written as it is in Python."""
    cast: str = ""
    """Empty if whole and real numbers mix as they are."""


def numpy_like(module: str, **others: str) -> dict[str, str]:
    """`Dialect.of_arrays`, for a module that mostly has NumPy's names."""
    same = ("arange", "minimum", "maximum", "clip", "where", "abs", "sin", "cos", "exp")
    words = {name: f"{module}.{name}({{all}})" for name in same} | others
    usual = {
        "column": f"{words['arange']}[:, None]",
        "floor": f"{module}.floor({{}}).astype({module}.int32)",
        "row_sums": f"{module}.sum({{}}, 1, keepdims=True)",
    }
    return usual | words


class _LinesWriter(Writer):
    def __init__(self, dialect: Dialect, statement: str, layout: str, uses: Counter[str]) -> None:
        super().__init__()
        self.dialect, self.statement, self.layout = dialect, statement, layout
        self.repeated = [axis for axis in layout if uses[axis] > 1]
        self.definitions: dict[str, str] = {}
        self.lengths = [statement.format(_LENGTH_NAMES[a], self._read(a)) for a in self.repeated]

    def _read(self, axis: str) -> str:
        return self.dialect.length.format(self.layout.index(axis))

    def length(self, axis: str) -> Term:
        return Term(_LENGTH_NAMES[axis] if axis in self.repeated else self._read(axis))

    def define(self, name: str, term: Term) -> str:
        self.definitions[name] = self.statement.format(name, term.text)
        return name

    def cast(self, term: Term) -> Term:
        if not self.dialect.cast:
            return term
        return term._replace(text=self.dialect.cast.format(term.text), binding=_WHOLE_TERM)

    def spell(self, function: str, given: Sequence[Term], result: Term) -> Term:
        words = self.dialect.of_arrays if result.is_array else self.dialect.of_numbers
        if function == "arange" and len(given) == 1 and "arange_to" in words:
            function = "arange_to"
        if function in _BINDING and not (result.is_array and function in words):
            left, right = given
            binding = _BINDING[function]
            texts = _bracketed(left, binding), _bracketed(right, binding + 1)
            if function not in words:
                return result._replace(text=f" {function} ".join(texts), binding=binding)
            return result._replace(text=words[function].format(*texts))
        listed = [
            repr(float(t.number)) if t.number is not None and t.is_real else t.text for t in given
        ]
        if not given[0].is_array:
            function = f"number {function}" if f"number {function}" in words else function
        return result._replace(text=words[function].format(*listed, all=", ".join(listed)))


def _bracketed(term: Term, least: int) -> str:
    return f"({term.text})" if term.binding < least else term.text


def worked_out(code: str, dialect: Dialect, statement: str, layout: str) -> str:
    """The code with its formulas written out, after the lines that they need. `layout` is x's."""
    texts: dict[str, str] = {}
    for found in MARKED.finditer(code):
        definitions, expression = parts(found[0])
        texts |= definitions | {str(found.start()): expression}
    trees = [ast.parse(text) for text in texts.values()]
    uses = Counter(
        each.id for tree in trees for each in ast.walk(tree) if isinstance(each, ast.Name)
    )
    writer = _LinesWriter(dialect, statement, layout, uses)
    rest = MARKED.sub(lambda found: writer.written(found[0]).text, code)
    # A name ends in its axis, and no axis reads another's.
    by_axis = sorted(writer.definitions, key=lambda name: name[-1])
    return "\n".join([*writer.lengths, *map(writer.definitions.__getitem__, by_axis), rest])
