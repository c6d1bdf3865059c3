"""A call's arguments by name, each read as the type that its framework takes there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from padcheck.backends.calls.signature import Signature
from padcheck.backends.calls.syntax import CallProblem, Name
from padcheck.core.fields import plain
from padcheck.core.limits import LARGEST_NUMBER
from padcheck.core.text import counted, quoted

T = TypeVar("T")
ANY_SIGN = -LARGEST_NUMBER
"""The `least` of a number that may be negative."""


class Constant(NamedTuple):
    """A framework's named constant, or a tensor's name."""

    source: str
    """How a worker's code writes it."""
    value: Any


def value_of(written: Any) -> Any:
    if isinstance(written, Constant):
        return written.value
    if isinstance(written, list | tuple):
        return type(written)(map(value_of, written))
    return written


class Arguments:
    """Each argument must be read, or ignored by name. Any other is refused, so none is lost."""

    def __init__(self, signature: Signature, written: dict[str, Any], loose: bool) -> None:
        self.signature, self.written = signature, written
        self.loose = loose
        """Whether these are a case's keys under the op's name, which never run as they stand.

        Then words match in any letter case, padcheck's words do too, and tensors may be left out.
        """
        self.bare_words = False
        """Whether a word may go without quotes, as print(model) shows some."""
        self.flag_words = "true or false"
        """As the call's language writes them."""
        self._read: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        """The argument's value or its default, unchecked. A name that is no constant is a Name."""
        self._read.add(name)
        if name in self.written:
            return value_of(self.written[name])
        if name not in self.signature.defaults:
            raise CallProblem("missing; add it", name)
        return self.signature.defaults[name]

    def has(self, name: str) -> bool:
        """Whether it is given, and not as None."""
        return value_of(self.written.get(name)) is not None

    def ignore(self, *names: str) -> None:
        """For arguments that can't change the result. They are still passed on."""
        self._read.update(names)

    def wrong(self, name: str, wanted: str) -> CallProblem:
        value = value_of(self.written.get(name))
        if isinstance(value, Name):
            unknown = f"{quoted(value)} is a name whose value padcheck can't know"
            return CallProblem(f"{unknown}; write {wanted}", name)
        shown = repr(value) if len(repr(value)) < 42 else quoted(value)
        return CallProblem(f"got {shown}; it takes {wanted}", name)

    def flag(self, name: str) -> bool:
        if not isinstance(value := self[name], bool):
            raise self.wrong(name, self.flag_words)
        return value

    def number(self, name: str) -> float:
        if not is_number(value := self[name]):
            raise self.wrong(name, "a number")
        return float(value)

    def count(self, name: str, least: int = 1) -> int:
        if not is_whole(value := self[name], least):
            raise self.wrong(name, _whole_number(least))
        return int(value)

    def cells(self, name: str, *lengths: int, least: int = 1, lone: bool = True) -> list[int]:
        """Whole numbers, as many as one of `lengths`. One number stands for the first length."""
        value = self[name]
        entries = [value] * lengths[0] if lone and is_number(value) else value
        if (
            not isinstance(entries, list | tuple)
            or len(entries) not in lengths
            or not all(is_whole(entry, least) for entry in entries)
        ):
            listed = f"a list of {' or '.join(map(str, dict.fromkeys(lengths)))}"
            each = _whole_number(least)
            raise self.wrong(name, f"{each}, or {listed}" if lone else f"{listed}, each {each}")
        return list(entries)

    def numbers(self, name: str, length: int, lone: bool = True) -> list[float]:
        value = self[name]
        entries = [value] * length if lone and is_number(value) else value
        is_list = isinstance(entries, list | tuple) and len(entries) == length
        if not is_list or not all(map(is_number, entries)):
            listed = f"a list of {counted(length, 'number')}"
            raise self.wrong(name, f"a number, or {listed}" if lone else listed)
        return [float(entry) for entry in entries]

    def word(self, name: str, meanings: Mapping[Any, T], any_case: bool = False) -> T:
        """`meanings` has each word, or constant's value, that the framework takes here."""
        value = self[name]
        if self.bare_words and isinstance(value, Name) and value.is_plain:
            value = self.written[name] = value.text
        for word, meaning in meanings.items():
            if self._matches(value, word, any_case):
                return meaning
        for meaning in meanings.values() if self.loose else ():
            if isinstance(meaning, str) and self._matches(value, meaning, any_case):
                return meaning
        raise self.wrong(name, f"one of {', '.join(map(repr, meanings))}")

    def _matches(self, value: object, word: object, any_case: bool) -> bool:
        if not (isinstance(value, str) and isinstance(word, str)):
            return type(value) is type(word) and value == word
        if self.loose:
            return plain(value) == plain(word)
        return value.lower() == word.lower() if any_case else value == word

    def refuse_the_unread(self) -> None:
        for name, written in self.written.items():
            value, defaults = value_of(written), self.signature.defaults
            is_default = name in defaults and repr(value) == repr(defaults[name])
            if name not in self._read and not is_default:
                raise inexpressible(name, "it may change the result")
            if unknown := next(_names_in([written]), None):
                no_constant = f"{quoted(unknown)} isn't a constant that padcheck knows"
                raise CallProblem(f"{no_constant}; write its value, or leave it out", name)


def inexpressible(name: str, does: str) -> CallProblem:
    """For an argument that the framework takes. `does` says what it does."""
    remedy = "check the call without it"
    return CallProblem(f"{does}, and padcheck can't express that; {remedy}", name)


def is_number(value: object) -> bool:
    return type(value) is float or (type(value) is int and abs(value) < 2**127)


def is_whole(value: object, least: int = 1) -> bool:
    return type(value) is int and least <= value <= LARGEST_NUMBER


def _whole_number(least: int) -> str:
    return "a whole number" if least < -1 else f"a whole number from {least} up"


def _names_in(values: Sequence[Any]) -> Iterator[Name]:
    for value in values:
        if isinstance(value, Name):
            yield value
        elif isinstance(value, dict):
            yield from _names_in(list(value.values()))
        elif isinstance(value, list | tuple) and not isinstance(value, Constant):
            yield from _names_in(value)
