"""--call and the options that go with it, which make a case without a file."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import click

from padcheck.cli.options import unused
from padcheck.core.errors import BadInput
from padcheck.core.lengths import read_lengths
from padcheck.core.text import quoted

if TYPE_CHECKING:
    from padcheck.core.case import Case

Command = Callable[..., None]

_EXAMPLE = "--call 'nn.MaxPool2d(3, 2)' --shape 1x1x8x8"
_REMEDIES = {
    "give filter, which may be their whole shape, or weights as a nested list": (
        "give their size or their whole shape, as in --filter 3x3"
    ),
    "add expect: error": "put the call in a case file, with expect: error",
    "as keys of the case": "with --input, or in a case file",
}
"""What a case file's author is told to do, and what works on the command line."""


@dataclass
class Calls:
    several: bool
    """Whether the command takes several calls, and files beside them."""
    texts: tuple[str, ...]
    shape: str | None
    filter: str | None
    input: str | None
    lasting_names: bool = False
    """A baseline knows a case by its name, so no other call may have that name in a later run."""

    def cases(self, paths: Sequence[str], taken: Sequence[str]) -> list[Case]:
        """`paths` are the command's case files, and `taken` has the names of their cases."""
        self._check_company(paths)
        if not self.texts:
            return []
        keys, names = self._keys(), [name.lower() for name in taken]
        cases: list[Case] = []
        problems: list[str] = []
        for text in self.texts:
            which = f"--call {quoted(text)}: " if len(self.texts) > 1 else ""
            name = f"{_name(text)}-{_digest(text, keys)}" if self.lasting_names else _name(text)
            try:
                cases.append(_case({"name": unused(name, names), "call": text, **keys}))
            except BadInput as error:
                problems += [_in_flags(problem, which) for problem in error.problems]
        if problems:
            raise BadInput(*problems)
        if "filter" in keys and not any(c.call and "filter" in c.call.beside for c in cases):
            remedy = "remove it, since it only sizes weights that a call names, as w"
            raise BadInput(f"--filter: no call here needs it; {remedy}")
        return cases

    def arguments_for(self, case: Case) -> list[str] | None:
        """The options that give just this case, if it is one of the calls and fits on a line."""
        call, texts = case.call, [text.strip() for text in self.texts]
        if not (call and self.shape and call.text.strip() in texts and call.text.isprintable()):
            return None
        arguments = ["--call", call.text, "--shape", self.shape]
        if self.filter is not None and "filter" in call.beside:
            arguments += ["--filter", self.filter]
        if self.input is not None:
            arguments += ["--input", self.input]
        return arguments

    def _check_company(self, paths: Sequence[str]) -> None:
        flags = {"--shape": self.shape, "--filter": self.filter, "--input": self.input}
        given = [flag for flag, value in flags.items() if value is not None]
        if given and not self.texts:
            remedy = "add one, or write this in the case file" if paths else f"write {_EXAMPLE}"
            raise BadInput(*[f"{flag}: goes with --call; {remedy}" for flag in given])
        if not self.texts and not paths:
            raise BadInput(f"no case is given; name a case file, or write {_EXAMPLE}")
        if not self.several and len(self.texts) + len(paths) > 1:
            raise BadInput(
                "this command takes one path or one --call; keep one, or use padcheck run"
            )

    def _keys(self) -> dict[str, Any]:
        if self.shape is None:
            raise BadInput("--call: needs the input's shape; add it, as in --shape 1x3x8x8")
        keys: dict[str, Any] = {"shape": read_lengths("--shape", self.shape, "1x3x8x8")}
        if self.filter is not None:
            lengths = read_lengths("--filter", self.filter, "3x3")
            keys["filter"] = lengths[0] if len(lengths) == 1 else lengths
        if self.input is not None:
            keys["input"] = _values(self.input)
        return keys


def _values(text: str) -> Any:
    """A word, or numbers as a case file holds them. The outer brackets may be left out."""
    import yaml

    if (text := text.strip()).isalpha():
        return text
    try:
        return yaml.load(text if text.startswith("[") else f"[{text}]", yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        remedy = "write ramp, ones, or numbers as in '[1, 2, 3, 4]'"
        raise BadInput(f"--input: {quoted(text)} isn't a list; {remedy}") from None


def _name(text: str) -> str:
    called = re.search(r"(\w+)\s*\(", text[:1000])
    return called[1] if called else "call"


def _digest(text: str, keys: dict[str, Any]) -> str:
    return sha256(ascii(("".join(text.split()), keys)).encode()).hexdigest()[:8]


def _case(keys: dict[str, Any]) -> Case:
    """--filter reaches only the calls that can't do without it."""
    from padcheck.formats.cases.load import case_from_keys

    with suppress(BadInput):
        return case_from_keys({key: value for key, value in keys.items() if key != "filter"})
    return case_from_keys(keys)


def _in_flags(problem: str, which: str) -> str:
    """A problem with a case's keys, for someone who typed flags. `which` picks out one call."""
    # An empty output is the doing of the whole call, and not of the key that the problem names.
    problem = re.sub(r"^case: (\w+: (?=no output))?", "", problem)
    for in_a_file, here in _REMEDIES.items():
        problem = problem.replace(in_a_file, here)
    if problem.startswith(("shape: ", "input: ")):
        return f"{which}--{problem}"
    return (which or "--call: ") + problem.removeprefix("call: ")


def options(several: bool = False) -> Callable[[Command], Command]:
    """Adds the options to a command, which gets them as one argument, `calls`."""
    call_help = "Take the case from a framework's call, such as 'nn.MaxPool2d(3, 2)'."
    added = [
        click.option(
            "--call",
            "texts",
            multiple=True,
            metavar="TEXT",
            help=f"{call_help} Repeatable." if several else call_help,
        ),
        click.option("--shape", metavar="1x3x8x8", help="The shape of the call's input."),
        click.option(
            "--filter", metavar="3x3", help="The size of the call's weights, if it only names them."
        ),
        click.option(
            "--input", metavar="VALUES", help="The call's input: ramp, ones or '[1, 2, 3]'."
        ),
    ]

    def add_to(command: Command) -> Command:
        @wraps(command)
        def gathered(**given: Any) -> None:
            values = [given.pop(name) for name in ("texts", "shape", "filter", "input")]
            command(**given, calls=Calls(several, *values))

        for option in reversed(added):
            option(gathered)
        return gathered

    return add_to
