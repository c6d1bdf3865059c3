"""Turns a mapping whose `op` is a framework's name into the case that it means there."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from padcheck.backends.readers import CallProblem, Owner, Read, Site
from padcheck.core.case import Case, Keys
from padcheck.core.fields import FLAG_WORDS, flatten, number_text, plain
from padcheck.formats.cases.differences import answer_alike
from padcheck.formats.cases.entries import if_sound, unknown_key
from padcheck.formats.cases.spellings import default_keys_of, keys_of, names_an_op, ops_taking
from padcheck.formats.cases.translated import OF_THE_WEIGHTS, MakeEntry, TranslatedEntry, misfit
from padcheck.formats.yaml_tree import Map, Problems
from padcheck.ops.registry import CASES

_WORDS = {**FLAG_WORDS, "none": None}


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
        filler: int | None = None,
    ) -> None:
        """`filler` stands for each argument that the framework needs and no key gives."""
        super().__init__(written, defaults, problems, barred, make_entry)
        self.owner, self.filler = owner, filler
        self.op = CASES.get(owner.function.op)
        self._parameters = {plain(name): name for name in owner.parameters}
        self._own_keys = keys_of(self.op) if self.op else {}
        self._title = f"{owner.framework}'s {owner.name.rpartition('.')[2]}"
        self.lacking = ""
        """The key that the framework wanted, and wasn't given."""
        self._unused: set[str] = set()
        """The defaults that say nothing about this op, by their plain spellings."""

    def known_keys(self) -> dict[str, str]:
        of_every_case = {plain(key): key for key in Case.model_fields}
        return self._parameters | of_every_case | self._own_keys

    def default_keys(self) -> dict[str, str]:
        """Where the framework's word is a key of other ops only, a default is for those."""
        ours = default_keys_of(self.op or Case)
        known = self.known_keys().items()
        return {word: key for word, key in known if word in ours or not ops_taking(word)}

    def takes_default(self, spelling: str) -> bool:
        return super().takes_default(spelling) and plain(spelling) not in self._unused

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
        overruling = self._sift_defaults(read, arguments)
        is_several = "steps" in read.keys
        for name, argument in arguments.items():
            is_theirs = self._parameters.get(plain(self.spelled[argument.key])) == name
            if (is_theirs or is_several) and not argument.is_placeholder:
                self.keys.pop(argument.key, None)
        meant = self._beside_own_keys(read)
        case = self.restated(meant, "op", self.problems, default_name) if self.ok else None
        return case and case.read_from(None, [*read.warnings, *self._overruled(case, overruling)])

    def _sift_defaults(self, read: Read, arguments: dict[str, _Argument]) -> list[str]:
        """Drops the defaults that the name, or the case's own arguments, leave no room for.

        Returns the spellings of those that stay, though the framework has no such parameter.
        """
        # Such a case opened in the first release, with every default that its op takes.
        keeps_all = names_an_op(self.owner.name.rpartition(".")[2]) and all(
            plain(spelling) in self._own_keys for spelling in self.written
        )
        taken = {*Case.model_fields, *[argument.key for argument in arguments.values()]}
        overruling = []
        for key in [key for key in self.keys if key not in taken and self.is_inherited(key)]:
            if self._has_room_for(key, read):
                continue
            if keeps_all:
                overruling.append(self.spelled[key])
                continue
            rivals = self.op.rival_keys if self.op and key in self.op.rival_keys else (key,)
            if read.keys.keys().isdisjoint(rivals):
                self._unused.add(plain(self.spelled[key]))
            del self.keys[key]
        return overruling

    def _has_room_for(self, key: str, read: Read) -> bool:
        if key in OF_THE_WEIGHTS and misfit(key, self.keys[key], read, weighted_steps=1) is None:
            return True
        if key == "out_channels" and "filters" in self._parameters:
            return True
        # The flag align_corners spells that key, but can't hold its other words.
        return key not in ("coordinates", "weights", "bias") and bool(self._parameter_for(key))

    def _overruled(self, case: Case, spellings: list[str]) -> Iterator[str]:
        if not spellings:
            return
        fewer = Map(self.defaults.line)
        for spelling in [each for each in self.defaults if each not in spellings]:
            fewer.put(spelling, self.defaults[spelling], self.defaults.lines[spelling])
        given = self.written, fewer, Problems(""), self.barred, self.make_entry
        without = if_sound(OwnedEntry(self.owner, *given))
        if without and not answer_alike(without, case):
            yield (
                f"With {' and '.join(spellings)} from the file's defaults, the answer isn't that "
                f"of {self._title}. If that is meant, write the same in the case."
            )

    def _arguments(self, site: Site) -> dict[str, _Argument]:
        arguments = {}
        for key, value in self.keys.items():
            name = self._parameters.get(plain(self.spelled[key]))
            # Frameworks write padding in numbers each in a way of its own.
            if name is None and (key != "pad" or isinstance(_literal(value), str)):
                name = self._parameter_for(key)
                if self.owner.reader.width_first and isinstance(value, list | tuple):
                    value = value[::-1]
            if name and key not in Case.model_fields:
                arguments[name] = _Argument(key, list(self._forms(key, _literal(value), site)))
        if "pad" in self.keys and (name := self._parameter_for("pad")):
            blanks = [0, "valid", [[0, 0]] * len(site.shape), [0, 0] * len(site.shape), [0, 0]]
            arguments.setdefault(name, _Argument("pad", blanks, is_placeholder=True))
        return arguments

    def _forms(self, key: str, value: Any, site: Site) -> Iterator[Any]:
        """Frameworks differ in how they write a flag, and in which axes they want entries for."""
        yield value
        field = self.op.model_fields.get(key) if self.op else None
        may_be_flag = field is None or field.annotation is bool or key == "coordinates"
        if may_be_flag and value in (0, 1):
            yield int(value) if type(value) is bool else bool(value)
        if key == "coordinates" and plain(str(value)) == "aligncorners":
            yield True
        layout = site.layout or ""
        axes = len(layout.strip("NC") or site.shape)
        if type(value) in (int, float):
            value = [value] * (axes if layout or axes < 3 else axes - 2)
            yield value
        if (
            key in ("size", "scale")
            and isinstance(value, list)
            and len(value) == axes < len(layout)
        ):
            whole = list(site.shape) if key == "size" else [1] * len(layout)
            first = len(layout) - len(layout.lstrip("NC"))
            yield [*whole[:first], *value, *whole[first + axes :]]

    def _parameter_for(self, key: str) -> str | None:
        alike = (name for word, name in self._parameters.items() if self._own_keys.get(word) == key)
        return next(alike, None)

    def _read_with(self, arguments: dict[str, _Argument], site: Site) -> Read:
        """Takes out of `arguments` those that the framework refuses and padcheck may take."""
        withheld: dict[str, CallProblem] = {}
        filled: dict[str, int] = {}
        while True:
            try:
                given = {name: argument.forms[0] for name, argument in arguments.items()}
                return self.owner.read_keys(filled | given, site)
            except CallProblem as problem:
                is_lacking = problem.argument in set(self.owner.parameters) - {*given, *filled}
                if self.filler and is_lacking:
                    filled[problem.argument] = self.filler
                    continue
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
            self.lacking = key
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
        # A user's kernel asks whether pad is valid, and PyTorch's default is written as zeros.
        has_default_pad = "pad" not in self.spelled and "stride" in self._own_keys
        if has_default_pad and set(flatten(read.keys.get("pad"))[0]) == {0}:
            replaced.add("pad")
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
