"""Turns a mapping whose `op` is a framework's name into the case that it means there."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from padcheck.backends.readers import CallProblem, Owner, Read, Site
from padcheck.core.case import Case, Keys
from padcheck.core.fields import number_text, plain
from padcheck.formats.cases.entries import unknown_key
from padcheck.formats.cases.spellings import keys_of, ops_taking
from padcheck.formats.cases.translated import OF_THE_WEIGHTS, MakeEntry, TranslatedEntry
from padcheck.formats.yaml_tree import Map, Problems
from padcheck.ops.registry import CASES

_WORDS = {"true": True, "false": False, "none": None}


@dataclass
class _Argument:
    """One of the framework's parameters, and the key that gives it."""

    key: str
    forms: list[Any]
    """What to try there, in turn, until the framework's reader takes one."""
    is_placeholder: bool = False
    refusal: CallProblem | None = field(default=None, kw_only=True)


class OwnedEntry(TranslatedEntry):
    """Its keys go to the framework's reader, which fills in that framework's defaults.

    padcheck's own keys, and values that only padcheck takes, then replace what the reader gave.
    """

    def __init__(
        self,
        owner: Owner,
        written: Map,
        defaults: Map,
        problems: Problems,
        barred: Collection[str],
        make_entry: MakeEntry,
    ) -> None:
        super().__init__(written, defaults, problems, barred, make_entry)
        self.owner = owner
        self.op = CASES.get(owner.function.op)
        self._parameters = {plain(name): name for name in owner.parameters}
        self._own_keys = keys_of(self.op) if self.op else {}
        self._title = f"{owner.framework}'s {owner.name.rpartition('.')[2]}"

    def known_keys(self) -> dict[str, str]:
        of_every_case = {plain(key): key for key in Case.model_fields}
        return self._parameters | of_every_case | self._own_keys

    def takes_default(self, spelling: str) -> bool:
        return plain(spelling) in self._parameters

    def _unknown_key(self, spelling: str, op: str) -> str | None:
        if not self.op:
            return None
        problem = unknown_key(spelling, self.owner.function.op, self.barred)
        if problem and "use one of" in problem and not ops_taking(spelling):
            theirs = ", ".join(self.owner.parameters)
            return f"unknown key; use padcheck's keys, or those of {self._title}: {theirs}"
        return problem

    def check_names(self) -> None:
        self._gather("")

    def read(self, default_name: str) -> Case | None:
        self._gather("")
        if (site := self.site()) is None:
            return None
        arguments = self._arguments(site)
        try:
            read = self._read_with(arguments, site)
        except CallProblem as problem:
            self._complain_of(problem, arguments)
            return None
        is_several = "steps" in read.keys
        for name, argument in arguments.items():
            is_theirs = self._parameters.get(plain(self.spelled[argument.key])) == name
            if (is_theirs or is_several) and not argument.is_placeholder:
                self.keys.pop(argument.key, None)
        meant = self._beside_own_keys(read)
        case = self.restated(meant, "op", self.problems, default_name) if self.ok else None
        return case and case.read_from(None, read.warnings)

    def _arguments(self, site: Site) -> dict[str, _Argument]:
        arguments = {}
        for key, value in self.keys.items():
            name = self._parameters.get(plain(self.spelled[key]))
            # Frameworks write padding in numbers each in a way of its own.
            if name is None and (key != "pad" or isinstance(_literal(value), str)):
                name = self._parameter_for(key)
            if name and key not in Case.model_fields:
                arguments[name] = _Argument(key, list(_forms(_literal(value), site)))
        if "pad" in self.keys and (name := self._parameter_for("pad")):
            blanks = [0, "valid", [[0, 0]] * len(site.shape), [0, 0] * len(site.shape), [0, 0]]
            arguments.setdefault(name, _Argument("pad", blanks, is_placeholder=True))
        return arguments

    def _parameter_for(self, key: str) -> str | None:
        alike = (name for word, name in self._parameters.items() if self._own_keys.get(word) == key)
        return next(alike, None)

    def _read_with(self, arguments: dict[str, _Argument], site: Site) -> Read:
        """Takes out of `arguments` those that the framework refuses and padcheck may take."""
        withheld: dict[str, CallProblem] = {}
        while True:
            try:
                return self.owner.read_keys({n: a.forms[0] for n, a in arguments.items()}, site)
            except CallProblem as problem:
                if (argument := arguments.get(problem.argument)) is None:
                    raise withheld.get(problem.argument, problem) from None
                argument.refusal = argument.refusal or problem
                del argument.forms[0]
                if argument.forms:
                    continue
                if argument.key not in self._own_keys.values():
                    raise argument.refusal from None
                withheld[problem.argument] = argument.refusal
                del arguments[problem.argument]

    def _complain_of(self, problem: CallProblem, arguments: dict[str, _Argument]) -> None:
        name = problem.argument
        key = arguments[name].key if name in arguments else self.known_keys().get(plain(name), name)
        if key in self.keys:
            self.complain(key, f"{problem.message} ({self._title})")
        else:
            self.complain("op", f"{self._title}: {problem}")

    def _beside_own_keys(self, read: Read) -> Keys:
        """What the reader gave, less what the user's remaining keys say in its place."""
        if read.sized_from_beside:
            has_shape = "filter" not in self.keys and isinstance(self.keys.get("filters"), list)
            self.keys.pop("filters" if has_shape else "filter", None)
        if "steps" in read.keys:
            for key in self.keys.keys() - {*Case.model_fields, *OF_THE_WEIGHTS}:
                self.complain(key, f"{self._title} is several steps; use its own keys, or steps")
            return self.with_tensors(read)
        rivals = CASES[read.keys["op"]].rival_keys
        replaced = set(rivals) if self.keys.keys() & rivals else set()
        if "filters" in self.keys:
            replaced.add("out_channels")
        return {key: value for key, value in read.keys.items() if key not in replaced}


def _literal(value: Any) -> Any:
    """A file's text as the number, flag or word that the framework's user would pass."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_literal(entry) for entry in value]
    if not isinstance(value, str):
        return value
    for number in (int, float):
        try:
            return number(number_text(value))
        except ValueError:
            continue
    return _WORDS.get(value.lower(), value)


def _forms(value: Any, site: Site) -> Iterator[Any]:
    """A case's key takes one number for every spatial axis, which some frameworks don't."""
    yield value
    if type(value) in (int, float):
        axes = len(site.layout.strip("NC")) if site.layout else len(site.shape)
        yield [value] * (axes if site.layout or axes < 3 else axes - 2)
