"""A framework's table of calls, and what reading one of them gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf, nan
from typing import Any, NamedTuple

from padcheck.backends.call import Call, python_float
from padcheck.backends.calls.arguments import Constant
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.syntax import CallProblem, Invocation, Name
from padcheck.core.case import Keys
from padcheck.core.layer import Tensors

Speller = Callable[[Any, Any, Tensors], Call]
"""Takes one of the framework's own backends, the case and its data. May raise Unsupported."""

UNPOOL_WARNING = (
    "An unpool needs indices, so the case is the max pool with the same window and then the "
    "unpool; shape is the pool's input, and so the size that the reference gives back."
)
_NUMBERS = {
    f"{module}.{name}": value
    for module in ("math", "np", "numpy")
    for name, value in (("inf", inf), ("nan", nan))
}


class Meaning(NamedTuple):
    keys: Keys
    """What the framework's docs say that the call gives: `op` and its keys, or `steps`."""
    spell: Speller
    """The call as it was pasted."""


class Function(NamedTuple):
    """A function, or a layer's constructor."""

    op: str
    """The op that it is, or most often is."""
    parameters: str
    """The framework's own parameter list, as Python writes one."""
    read: Callable[[Given], Meaning]
    is_layer: bool = False
    takes_more: bool = False
    """Whether the layer may be called with more than its input, which `read` then checks."""
    owns_name: bool = True
    """False where the bare name, as an `op`, is better known as another framework's."""


def refused(reason: str) -> Function:
    """For a call that is none of padcheck's ops, whatever its arguments."""

    return _refusal(f"padcheck can't express it: {reason}")


def unread(remedy: str) -> Function:
    """For a call that has no reader, though a case might say what it does."""
    return _refusal(f"padcheck doesn't read it; {remedy}")._replace(owns_name=False)


def _refusal(message: str) -> Function:
    def read(given: Given) -> Meaning:
        raise CallProblem(message)

    return Function("", "", read)


@dataclass(frozen=True)
class Reader:
    framework: str
    """Its name in prose, which is also its backends' `framework`."""
    prefixes: Mapping[str, str]
    """Each way that people start a name, and how a worker's code does."""
    functions: Mapping[str, Function]
    constants: Mapping[str, Any] = field(default_factory=dict)
    """Both are by their names in a worker's code."""
    owns_names: bool = True
    """False for a framework that takes its names from another, so that they stay the other's."""
    width_first: bool = False
    """Whether its pairs of numbers, such as a size, have W before H."""
    prepare: Callable[[Invocation, bool], Invocation] = lambda invocation, bare: invocation
    """Rewrites a call, even as another function's. `bare` says that it had no prefix."""
    claims: Callable[[Invocation], bool] = lambda invocation: True
    """Where two frameworks share a name: whether a call by that name may be this one's."""
    as_method: Callable[[Invocation], Invocation | None] = lambda invocation: None
    """For `anything.method(...)`: the call in the table that it is, if it can be no other's."""
    unread: Mapping[str, str] = field(default_factory=dict)
    """What to do instead of the calls whose names start so, in a worker's code."""

    def prefix_of(self, name: str) -> str:
        """Empty if the name doesn't start as this framework's do."""
        return max(filter(name.startswith, self.prefixes), key=len, default="")

    def own_name(self, name: str) -> str:
        prefix = self.prefix_of(name)
        return self.prefixes.get(prefix, "") + name.removeprefix(prefix)

    def spellings(self, own: str) -> list[str]:
        """Each way that people write one of the table's names."""
        fitting = [pair for pair in self.prefixes.items() if own.startswith(pair[1])]
        return [written + own.removeprefix(prefix) for written, prefix in fitting]

    def with_constants(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.with_constants(entry) for key, entry in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.with_constants, value))
        if not isinstance(value, Name):
            return value
        name = self.own_name(value.text)
        if name in self.constants:
            constant = Constant(name, self.constants[name])
        elif name in _NUMBERS:
            constant = Constant(python_float(_NUMBERS[name]), _NUMBERS[name])
        else:
            return value
        if not value.negated:
            return constant
        is_signed = isinstance(constant.value, float)
        return Constant(f"-{constant.source}", -constant.value) if is_signed else value
