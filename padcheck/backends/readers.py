"""The frameworks whose calls padcheck reads, and which of them a call or a name belongs to."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from padcheck.backends.calls.given import Given, Site
from padcheck.backends.calls.reader import Function, Reader, Speller
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.calls.syntax import CallProblem, Invocation, Name, parse_call
from padcheck.core.case import Case, Keys
from padcheck.core.fields import plain
from padcheck.core.text import quoted
from padcheck.ops.chain.case import ChainCase
from padcheck.ops.registry import build_case

__all__ = ["CallProblem", "Owner", "Read", "Site", "owners_of", "read_call", "speller_of"]

_FOLDERS = ("torch", "keras", "tensorflow", "tfjs", "jax", "onnx", "mlx", "opencv", "pillow")
"""Each has a `calls` module with a READER. Where two take one call, the first does."""
_PREFIXES = "torch., nn., F., tf., keras., layers., jax., lax., jnp., onnx., tfjs., mlx., mx., cv2."


class Read(NamedTuple):
    framework: str
    keys: Keys
    """`layout`, and `op` with its keys or `steps`."""
    spell: Speller
    has_bias: bool
    sized_from_beside: bool
    """Whether the size of its weights came from the case's other keys."""
    warnings: list[str]
    settles_ties: str


class Owner(NamedTuple):
    """One framework's function or layer."""

    reader: Reader
    name: str

    @property
    def framework(self) -> str:
        return self.reader.framework

    @property
    def function(self) -> Function:
        return self.reader.functions[self.name]

    @property
    def parameters(self) -> tuple[str, ...]:
        return signature_of(self.function.parameters).names

    def read_keys(self, arguments: Mapping[str, Any], site: Site) -> Read:
        """For an op that is given by this name, with its arguments as keys."""
        by_last_part = {name.rpartition(".")[2]: name for name in self.reader.constants}
        keywords = {}
        for name, value in arguments.items():
            constant = (
                by_last_part.get(value.rpartition(".")[2]) if isinstance(value, str) else None
            )
            keywords[name] = Name(constant) if constant else value
        return self._read(Invocation(self.name, (), keywords), site, loose=True)

    def read_call(self, invocation: Invocation, site: Site) -> Read:
        bare = "." not in invocation.callee
        if invocation.applied and self.function.op:
            _check_applied(self.function, invocation.applied)
        invocation = self.reader.prepare(invocation._replace(callee=self.name), bare)
        return self._replace(name=invocation.callee)._read(invocation, site, bare=bare)

    def _read(
        self, invocation: Invocation, site: Site, loose: bool = False, bare: bool = False
    ) -> Read:
        signature = signature_of(self.function.parameters)
        # A call that is refused whatever its arguments has no parameters to name them by.
        written = signature.bind(*invocation[1:3]) if self.function.op else {}
        given = Given(signature, self.reader.with_constants(written), invocation, site, loose)
        given.bare_words = bare
        keys, spell = self.function.read(given)
        given.refuse_the_unread()
        keys = {key: value for key, value in keys.items() if value is not None}
        keys["layout"] = given.layout
        return Read(
            self.framework,
            keys,
            spell,
            given.has_bias,
            given.sized_from_beside,
            given.warnings,
            given.settles_ties,
        )


def _check_applied(function: Function, applied: Invocation) -> None:
    if not function.is_layer:
        raise CallProblem("is a function, not a layer; remove the second pair of brackets")
    first = next(iter([*applied.positional, *applied.keywords.values()]), None)
    if not isinstance(first, Name) or not first.is_plain:
        raise CallProblem("a layer takes a tensor; write a plain name there, as in (x)")
    if len(applied.positional) + len(applied.keywords) > 1 and not function.takes_more:
        raise CallProblem("padcheck gives this layer only its input; write (x)")


@cache
def readers() -> list[Reader]:
    return [import_module(f"padcheck.backends.{folder}.calls").READER for folder in _FOLDERS]


def owners_of(name: str, exactly: bool = True) -> list[Owner]:
    """The functions and layers that have this name, without a prefix."""
    spelled = str if exactly else plain
    return [
        Owner(reader, own)
        for reader in readers()
        if reader.owns_names
        for own, function in reader.functions.items()
        if function.owns_name and spelled(own.rpartition(".")[2]) == spelled(name)
    ]


def read_call(text: str, site: Site) -> Read:
    """Raises CallProblem."""
    invocation = parse_call(text)
    owner = _owner_of(invocation)
    try:
        return owner.read_call(invocation, site)
    except CallProblem as problem:
        raise CallProblem(f"{owner.framework}'s {invocation.callee}: {problem}") from None


def _owner_of(invocation: Invocation) -> Owner:
    callee = invocation.callee
    if "." not in callee:
        return _only_owner(callee)
    named = [Owner(reader, name) for reader in readers() if (name := reader.own_name(callee))]
    for owner in named:
        if owner.name in owner.reader.functions and owner.reader.claims(invocation):
            return owner
    if not named:
        remedy = f"start it with one of: {_PREFIXES}, Image. or img."
        raise CallProblem(f"{quoted(callee)} names no framework that padcheck reads; {remedy}")
    frameworks = " or ".join(owner.framework for owner in named)
    alike = [name for owner in named for name in owner.reader.functions if _alike(name, callee)]
    remedy = f"did you mean {alike[0]}?" if alike else "docs/calls.md lists those that it does"
    raise CallProblem(
        f"{quoted(callee)} isn't a call of {frameworks} that padcheck reads; {remedy}"
    )


def _alike(name: str, callee: str) -> bool:
    """Only letter case and the module may differ, since a near name is often another op."""
    return plain(name.rpartition(".")[2]) == plain(callee.rpartition(".")[2])


def _only_owner(name: str) -> Owner:
    owners = owners_of(name)
    if len({owner.framework for owner in owners}) == 1:
        return owners[0]
    if owners:
        choices = ", ".join({owner.framework: owner.name for owner in reversed(owners)}.values())
        raise CallProblem(f"several frameworks have {name}; write one of: {choices}")
    alike = [owner.name for owner in owners_of(name, exactly=False)]
    remedy = f"did you mean {' or '.join(alike[:3])}?" if alike else "give one layer or function"
    raise CallProblem(f"{quoted(name)} isn't a call that padcheck reads; {remedy}")


def speller_of(case: Case) -> Speller | None:
    """How to make the case's call as it was pasted. None if that is no longer this case.

    A diagnosis tries the case on other inputs, where a call that has a size in it means another.
    """
    assert case.call is not None
    try:
        read = read_call(case.call.text, Site(case.shape, case.layout, case.call.beside))
        keys = read.keys | {"shape": case.shape}
        meant = ChainCase.model_validate(keys) if "steps" in keys else build_case(keys)
    except (CallProblem, ValueError):
        return None
    return read.spell if _settings(meant) == _settings(case) else None


def _settings(case: Case) -> list[Keys]:
    unshared = {*Case.model_fields, "weights", "bias"} - {"op"}
    meanings = [step.meaning() for step in case.chain]
    return [{key: each[key] for key in each.keys() - unshared} for each in meanings]
