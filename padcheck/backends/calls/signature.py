"""Gives each of a call's arguments the name of its parameter, as the framework would."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from padcheck.backends.calls.syntax import CallProblem
from padcheck.core.fields import plain
from padcheck.core.text import counted


class Signature(NamedTuple):
    positional: tuple[str, ...]
    names: tuple[str, ...]
    """Those that can only be keywords come last."""
    defaults: Mapping[str, Any]

    def bind(self, positional: Sequence[Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments that were given, in the order in which they were."""
        if len(positional) > len(self.positional):
            most = counted(len(self.positional), "argument")
            raise CallProblem(f"it takes {most} by position, not {len(positional)}; name the rest")
        given = dict(zip(self.positional, positional, strict=False))
        for name, value in keywords.items():
            if name in given:
                raise CallProblem("is given by position too; keep one of them", name)
            if name not in self.names:
                raise CallProblem(f"it has no such argument; {self._remedy(name)}", name)
            given[name] = value
        return given

    def _remedy(self, name: str) -> str:
        # A looser match could offer an argument with another meaning.
        alike = [own for own in self.names if plain(own).rstrip("s") == plain(name).rstrip("s")]
        return f"did you mean {alike[0]}?" if alike else f"it takes {', '.join(self.names)}"


@cache
def signature_of(parameters: str) -> Signature:
    """`parameters` is a parameter list as Python writes it, with literals for defaults."""
    function = ast.parse(f"lambda {parameters}: None", mode="eval").body
    assert isinstance(function, ast.Lambda)
    listed = function.args
    positional = [each.arg for each in listed.args]
    keywords = [each.arg for each in listed.kwonlyargs]
    pairs = [
        *zip(reversed(positional), reversed(listed.defaults), strict=False),
        *zip(keywords, listed.kw_defaults, strict=True),
    ]
    defaults = {name: ast.literal_eval(value) for name, value in pairs if value is not None}
    return Signature(tuple(positional), (*positional, *keywords), defaults)
