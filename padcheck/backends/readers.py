"""The frameworks whose calls padcheck reads, and which of them a call or a name belongs to."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from padcheck.backends.calls.given import Given, Site
from padcheck.backends.calls.reader import Function, Reader, Speller
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.calls.syntax import CallProblem, Invocation, Name, is_tensor_name, parse_call
from padcheck.core.case import Case, Keys
from padcheck.core.fields import plain
from padcheck.core.text import quoted
from padcheck.ops.chain.case import ChainCase
from padcheck.ops.registry import build_case

__all__ = [
    "CallProblem",
    "Owner",
    "Read",
    "Site",
    "name_of_call",
    "owners_of",
    "read_call",
    "speller_of",
]

_FOLDERS = (
    *("torch", "keras", "tensorflow", "tfjs", "jax", "onnx", "mlx", "opencv", "pillow"),
    *("litert", "caffe"),
)
"""Each has a `calls` module with a READER. Where two take one call, the first does."""
_PREFIXES = "torch., nn., F., tf., keras., layers., jax., lax., jnp., onnx., tfjs., mlx., mx., cv2."
_NO_MODULES = ("", "img.", "im.", "image.")
"""The prefixes with which a call may be a method of any framework's tensor."""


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

    def might_take(self, invocation: Invocation) -> bool:
        """A layer and a function often share a name, and only the function starts with a tensor."""
        signature, keywords = signature_of(self.function.parameters), invocation.keywords.keys()
        if not self.function.op or not keywords <= set(signature.names):
            return False
        if invocation.positional:
            return is_tensor_name(invocation.positional[0]) != self.function.is_layer
        return set(signature.names) <= keywords | signature.defaults.keys()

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
        if not loose and "true" not in self.reader.constants:
            given.flag_words = "True or False"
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
        extra = (
            f"{applied.callee} from around it" if applied.callee else "the second pair of brackets"
        )
        raise CallProblem(f"is a function, not a layer; remove {extra}")
    first = next(iter([*applied.positional, *applied.keywords.values()]), None)
    if not is_tensor_name(first):
        raise CallProblem("a layer takes a tensor; write a plain name there, as in (x)")
    if len(applied.positional) + len(applied.keywords) > 1 and not function.takes_more:
        raise CallProblem("padcheck gives this layer only its input; write (x)")


@cache
def readers() -> list[Reader]:
    return list(map(_reader_in, _FOLDERS))


def _reader_in(folder: str) -> Reader:
    reader: Reader = import_module(f"padcheck.backends.{folder}.calls").READER
    return reader


@cache
def _by_plain_name() -> dict[str, list[Owner]]:
    """Each case with a framework's name looks it up several times, among about a thousand."""
    found: dict[str, list[Owner]] = {}
    for reader in readers():
        for own in reader.functions if reader.owns_names else ():
            found.setdefault(plain(own.rpartition(".")[2]), []).append(Owner(reader, own))
    return found


def _named(name: str, exactly: bool) -> list[Owner]:
    alike = _by_plain_name().get(plain(name), [])
    return [each for each in alike if not exactly or each.name.rpartition(".")[2] == name]


def owners_of(name: str, exactly: bool = True) -> list[Owner]:
    """The functions and layers that have this name, without a prefix."""
    return [each for each in _named(name, exactly) if each.function.owns_name]


def namesakes_of(name: str) -> list[Owner]:
    """The owners of this very name, and the functions that leave it to another framework."""
    return [each for each in _named(name, exactly=True) if each.function.op]


def read_call(text: str, site: Site) -> Read:
    """Raises CallProblem."""
    written = parse_call(text)
    owner, invocation = _owner_of(written)
    try:
        return owner.read_call(invocation, site)
    except CallProblem as problem:
        raise CallProblem(f"{owner.framework}'s {written.callee}: {problem}") from None


def name_of_call(text: str) -> str:
    """The function or layer of a call that has been read, as a worker's code names it."""
    return _owner_of(parse_call(text))[0].name


def _owner_of(invocation: Invocation) -> tuple[Owner, Invocation]:
    """A method's call comes back as its function's."""
    callee = invocation.callee
    if "." not in callee:
        return _only_owner(invocation), invocation
    # A call that starts with a folder's name is that one's, so the others needn't be imported.
    named_first = sorted(_FOLDERS, key=lambda folder: not callee.startswith(f"{folder}."))
    for reader in map(_reader_in, named_first):
        if (name := reader.own_name(callee)) in reader.functions and reader.claims(invocation):
            return Owner(reader, name), invocation
    prefix = max((reader.prefix_of(callee) for reader in readers()), key=len)
    named = [reader for reader in readers() if prefix in reader.prefixes]
    for reader in named or readers():
        for start, remedy in reader.unread.items():
            if reader.own_name(callee).startswith(start):
                raise CallProblem(f"padcheck doesn't read {quoted(callee)}; {remedy}")
    # self.maxPool(x) is a model's own layer, and no tensor's method.
    if prefix in _NO_MODULES and callee.rpartition(".")[0] not in ("self", "this"):
        for reader in readers():
            if function := reader.as_method(invocation):
                return Owner(reader, function.callee), function
    raise _unknown(invocation, named)


def _unknown(invocation: Invocation, named: list[Reader]) -> CallProblem:
    """`named` are the frameworks that its prefix may mean."""
    callee = invocation.callee
    if not named:
        remedy = f"start it with one of: {_PREFIXES}, Image., or img. for a Pillow image"
        return CallProblem(f"{quoted(callee)} names no framework that padcheck reads; {remedy}")
    frameworks = " or ".join(reader.framework for reader in named)
    remedy = _offer(_meant(invocation, named), "docs/calls.md lists those that it does")
    return CallProblem(
        f"{quoted(callee)} isn't a call of {frameworks} that padcheck reads; {remedy}"
    )


def _meant(invocation: Invocation, named: list[Reader]) -> list[Owner]:
    """Only one slip is allowed for, since a near name is often another op.

    Either a module was left out before the name, or the name's case and underscores are off.
    """
    module, _, last = invocation.callee.rpartition(".")
    deeper, beside = [], []
    for owner in [Owner(reader, name) for reader in named for name in reader.functions]:
        own = owner.name.rpartition(".")[2]
        if plain(own) != plain(last) or not owner.might_take(invocation):
            continue
        modules = [each.removesuffix(own) for each in owner.reader.spellings(owner.name)]
        if own == last and any(each.startswith(f"{module}.") for each in modules):
            deeper.append(owner)
        elif f"{module}." in modules and (len(named) == 1 or _style(own) == _style(last)):
            beside.append(owner)
    depth = min((owner.name.count(".") for owner in deeper), default=0)
    return [owner for owner in deeper if owner.name.count(".") == depth] or beside


def _style(name: str) -> tuple[bool, bool]:
    """Under a prefix that two frameworks share, this tells their names apart."""
    return "_" in name, name[0].isupper()


def _offer(owners: list[Owner], otherwise: str) -> str:
    names = [f"{owner.framework}'s {owner.name}" for owner in owners[:3]]
    return f"did you mean {' or '.join(names)}?" if names else otherwise


def _only_owner(invocation: Invocation) -> Owner:
    name = invocation.callee
    owners = owners_of(name)
    if len({owner.framework for owner in owners}) == 1:
        return owners[0]
    if owners:
        choices = ", ".join({owner.framework: owner.name for owner in reversed(owners)}.values())
        raise CallProblem(f"several frameworks have {name}; write one of: {choices}")
    alike = [owner for owner in owners_of(name, exactly=False) if owner.might_take(invocation)]
    remedy = _offer(alike, "give one layer or function")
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
