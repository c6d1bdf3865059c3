"""Turns one mapping from a case file into a case, or into its problems."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from pydantic import ValidationError

from padcheck.core.case import Case
from padcheck.core.dtypes import Quant
from padcheck.core.fields import plain
from padcheck.core.layout_words import layout_if_sound
from padcheck.core.messages import explain_error, key_path
from padcheck.core.stated import Stated
from padcheck.formats.cases.spellings import (
    EVERY_CASE,
    default_keys_of,
    keys_of,
    ops_taking,
    read_op,
    remedy_for,
    restate,
)
from padcheck.formats.yaml_tree import Map, Problems
from padcheck.ops.registry import CASES, OPS

FILE_KEYS = ("format", "defaults", "cases")


class Entry:
    """One case's keys under their own names, each with the line and spelling that the user gave."""

    settles_layout = False
    """Whether it is in a framework's words, which say what the layout is if the case doesn't."""

    def __init__(
        self, written: Map, defaults: Map, problems: Problems, barred: Collection[str] = ()
    ) -> None:
        """`barred` are keys that a hint must not offer here."""
        self.written, self.defaults, self.problems = written, defaults, problems
        self.barred = barred
        self.keys = Map(written.line)
        self.spelled: dict[str, str] = {}
        self.op: type[Case] | None = None
        self.reported_elsewhere: set[str] = set()
        self.ok = True

    @property
    def classes(self) -> list[type[Case] | None]:
        """What its keys, and the defaults, were read as. None where the op isn't known."""
        return [self.op]

    def takes_default(self, spelling: str) -> bool:
        return plain(spelling) in self.default_keys()

    def is_inherited(self, key: str) -> bool:
        """Whether one of `keys` came from the defaults."""
        return self.spelled[key] not in self.written

    def report(self, line: int, key: str, message: str) -> None:
        self.problems.add(line, key, message)

    def complain(self, key: str, message: str, *deeper: int | str) -> None:
        self.ok = False
        path = ".".join([self.spelled.get(key, key), *[s for s in deeper if isinstance(s, str)]])
        self.report(self.keys.line_of([key, *deeper]), path, message)

    def build(self, default_name: str) -> Case | None:
        case = self.read(default_name)
        if case is not None and not case.has_output and case.expect != "error":
            why = case.why_no_output()
            remedy = "if that is the point, add expect: error"
            self.complain("expect" if case.expect else why.key, f"no output: {why}; {remedy}")
        return case if self.ok else None

    def read(self, default_name: str) -> Case | None:
        op, rank = self._read_op()
        self._gather(op)
        if self.op is None:
            return None
        case = self._validate(self.op, {"name": default_name, **self._restated(), "op": op})
        if case is not None and rank not in (None, case.rank):
            self.complain("op", f"is {rank}-D, but the input is {case.rank}-D; write op: {op}")
        return case

    def check_names(self) -> None:
        """All that can be checked without knowing the input."""
        self._gather(self._read_op()[0])

    def _read_op(self) -> tuple[str, int | None]:
        sources = (self.written, self.defaults)
        found = [(source, key) for source in sources for key in source if plain(key) == "op"]
        if not found:
            self.complain("op", f"missing; add call, or one of: {', '.join(OPS)}")
            return "", None
        source, key = found[0]
        try:
            op, rank = read_op(source[key])
        except ValueError as error:
            self.report(source.lines[key], key, str(error))
            return "", None
        self.op = CASES[op]
        return op, rank

    def known_keys(self) -> dict[str, str]:
        return keys_of(self.op) if self.op else {}

    def default_keys(self) -> dict[str, str]:
        return default_keys_of(self.op) if self.op else {}

    def _unknown_key(self, spelling: str, op: str) -> str | None:
        return unknown_key(spelling, op, self.barred)

    def _gather(self, op: str) -> None:
        known = self.known_keys()
        for spelling, value in self.written.items():
            line, key = self.written.lines[spelling], known.get(plain(spelling))
            if key is None:
                if problem := self._unknown_key(spelling, op):
                    self.report(line, spelling, problem)
            elif _says_nothing(spelling, value):
                continue
            elif key in self.keys:
                first = f"{self.spelled[key]} on line {self.keys.lines[key]}"
                self.report(line, spelling, f"means the same as {first}; keep one of them")
            else:
                self._take(key, spelling, self.written)
        inheritable = self.default_keys()
        for spelling, value in self.defaults.items():
            key = inheritable.get(plain(spelling))
            if key and key not in self.keys and not _says_nothing(spelling, value):
                self._take(key, spelling, self.defaults)

    def _take(self, key: str, spelling: str, source: Map) -> None:
        self.keys.put(key, source[spelling], source.lines[spelling])
        self.spelled[key] = spelling

    def _restated(self) -> dict[str, Any]:
        shape = self.keys.get("shape")
        layout = layout_if_sound(self.keys.get("layout"), shape)
        keys = {}
        for key, value in self.keys.items():
            if value is not None:
                keys[key] = restate(plain(self.spelled[key]), value, layout, shape)
            elif key not in _MAY_BE_BLANK:
                self.complain(key, "has no value; give one, or remove the line")
        if "expect" in keys:
            keys["expect"] = _lower_keys(keys["expect"])
        if isinstance(keys.get("observed"), Map):
            keys["observed"] = {label: _lower_keys(v) for label, v in keys["observed"].items()}
        return keys

    def _validate(self, op: type[Case], keys: Mapping[str, Any]) -> Case | None:
        try:
            return op.model_validate(keys)
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
        failed = {error["loc"][0] for error in errors if error["loc"]}
        blank = {key for key, value in self.keys.items() if value is None}
        for error in errors:
            path = key_path(error)
            key = str(path[0])
            # These two are worked out from the shape, whose own problem is reported.
            derived = key in ("layout", "out_channels") and key not in self.keys
            if key in blank | self.reported_elsewhere or (
                derived and failed & ({"shape", "layout"} - {key})
            ):
                continue
            message = explain_error(error, (Quant if key == "quant" else Stated).model_fields)
            if error["type"] == "missing" and (about := op.model_fields[key].description):
                message += f" ({about[0].lower()}{about[1:-1]})"
            self.complain(key, message, *[step for step in path[1:] if step != "[key]"])
        self.ok = False
        return None


def if_sound(entry: Entry, name: str = "case") -> Case | None:
    """For a trial reading, whose problems are its own."""
    case = entry.read(name)
    return None if entry.problems.messages() else case


_MAY_BE_BLANK = {"description", "source", "tags", "observed", "bias", "grad", "divisor"}


def _says_nothing(spelling: str, value: object) -> bool:
    """ONNX writes auto_pad: NOTSET beside its pads."""
    return plain(spelling) == "autopad" and isinstance(value, str) and plain(value) == "notset"


def _lower_keys(value: object) -> object:
    if isinstance(value, Map) and len({key.lower() for key in value}) == len(value):
        return {key.lower(): entry for key, entry in value.items()}
    return value


def unknown_key(spelling: str, op: str, barred: Collection[str] = ()) -> str | None:
    """What is wrong with a key that `op` doesn't take. With no op, only what no op takes is."""
    if plain(spelling) in FILE_KEYS:
        return "belongs at the top of the file; move it there"
    if plain(spelling) == "call":
        return "op or steps is given too; keep one of them" if op else None
    if plain(spelling) == "values":
        return "belongs under expect or a label of observed; indent it there"
    if not op and ops_taking(spelling):
        return None
    if plain(spelling) == "steps" and op in ops_taking("strides"):
        return "a chain's steps are a list of ops; did you mean strides?"
    if owners := [owner for owner in ops_taking(spelling) if owner in CASES]:
        return f"{op} has no such key (it is for {', '.join(owners)}); remove it"
    if ":" in spelling:
        return "unknown key; put a space after the colon"
    classes = [EVERY_CASE[op]] if op else list(EVERY_CASE.values())
    choices = list(dict.fromkeys(key for cls in classes for key in cls.model_fields))
    choices = [key for key in choices if key not in barred]
    synonyms = [
        name
        for cls in classes
        for name in cls.spellings
        if keys_of(cls).get(plain(name)) in choices
    ]
    return f"unknown key; {remedy_for(spelling, choices, synonyms)}"
