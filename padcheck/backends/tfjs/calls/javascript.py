"""How JavaScript passes arguments, and how a call is written out in it again."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf, nan
from typing import Any

from padcheck.backends.call import javascript_float
from padcheck.backends.calls.arguments import Constant
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.signature import Signature
from padcheck.backends.calls.syntax import CallProblem, Invocation
from padcheck.core.limits import LARGEST_NUMBER
from padcheck.core.text import counted

CONSTANTS = {
    "true": True,
    "false": False,
    "null": None,
    "undefined": None,
    "Infinity": inf,
    "NaN": nan,
    "Number.POSITIVE_INFINITY": inf,
    "Number.NEGATIVE_INFINITY": -inf,
    "Number.NaN": nan,
}
_OBJECT_IS_OPTIONAL = (
    "zeroPadding2d",
    "globalAveragePooling1d",
    "globalMaxPooling1d",
    "globalMaxPool1d",
)


def as_javascript_passes(invocation: Invocation, signature: Signature) -> Invocation:
    """A signature with only keywords stands for one object, whose keys those are."""
    if invocation.keywords:
        remedy = "give them in order" if signature.positional else "write {name: value}"
        raise CallProblem(
            f"JavaScript has no named arguments; {remedy}", *[*invocation.keywords][:1]
        )
    values = _as_javascript_reads(list(invocation.positional))
    if most := len(signature.positional):
        if len(values) > most:
            raise CallProblem(f"it takes {counted(most, 'argument')}, not {len(values)}")
        return invocation._replace(positional=tuple(values))
    if not values and invocation.callee.endswith(_OBJECT_IS_OPTIONAL):
        return invocation
    if len(values) != 1 or not isinstance(values[0], dict):
        raise CallProblem("it takes one object; write that out, as {name: value}")
    return invocation._replace(positional=(), keywords=values[0])


def _as_javascript_reads(value: Any) -> Any:
    if isinstance(value, tuple):
        raise CallProblem("in JavaScript, (a, b) is just b; write a list as [a, b]")
    if isinstance(value, dict):
        return {key: _as_javascript_reads(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_as_javascript_reads, value))
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= LARGEST_NUMBER
    return int(value) if is_whole else value


def take_defaults(given: Given, *nullable: str) -> None:
    """undefined asks for an argument's default. So does null, for those that TF.js tests for it."""
    for name, default in given.signature.defaults.items():
        written = given.written.get(name, False)
        source = "null" if written is None else getattr(written, "source", "")
        if source == "undefined" or (source == "null" and name in nullable):
            given.written[name] = Constant(source, default)


def call_source(given: Given, written: Mapping[str, Any]) -> str:
    sources = {name: _source(value) for name, value in written.items()}
    if given.signature.positional:
        return f"{given.callee}({', '.join(sources.values())})"
    # Joining steps renames the variable x, and passes over what is quoted.
    pairs = (f"{repr(name) if name == 'x' else name}: {each}" for name, each in sources.items())
    return f"{given.callee}({{{', '.join(pairs)}}})"


def _source(value: object) -> str:
    if isinstance(value, Constant):
        return _source(value.value) if isinstance(value.value, float) else value.source
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return javascript_float(value) if isinstance(value, float) else ascii(value)
