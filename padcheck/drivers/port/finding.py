"""What a search for a port found, and the sentences that say no more than was checked."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from padcheck.backends.backend import Backend, Snippet
from padcheck.core.case import Case
from padcheck.core.text import counted, listed
from padcheck.core.verdict import Verdict

Size = tuple[int, ...]
_IMPORT = re.compile(r"import (?:[\w.]+ as )?(\w+)")
_FAULTS = {
    "shape": "gives the wrong shape",
    "value": "gives wrong values",
    "error": "is refused",
    "crash": "crashes",
    "timeout": "doesn't finish",
}


def sizes_text(sizes: Sequence[Size]) -> str:
    return listed(["×".join(map(str, size)) for size in sizes])


def comment_mark(language: str) -> str:
    return "//" if language == "javascript" else "#"


class Target(NamedTuple):
    """The backend that a port is for."""

    name: str
    version: str
    language: str

    @classmethod
    def of(cls, backend: Backend) -> Target:
        version = backend.facts.get("version") or backend.installed_version()
        return cls(backend.name, version or "", backend.language)


class Failure(NamedTuple):
    """A candidate that can't be spelled, or that ran and was wrong here or elsewhere."""

    does: str
    verdict: Verdict
    message: str = ""
    where: str = ""
    """Empty if it fails as it stands, on the case's own data."""
    remark: str = ""

    @property
    def fault(self) -> str:
        if self.verdict == "ok":
            return f"is right on this input, but {self.message}"
        if self.verdict == "unsupported":
            return f"can't express this ({self.message})"
        where = f" {self.where}" if self.where else ""
        said = f" ({self.message})" if self.message else ""
        return f"{_FAULTS[self.verdict]}{where}{said}"


class Checks(NamedTuple):
    """What is known of code that is right on the case itself."""

    right: list[Size]
    """The case's own size comes first."""
    wrong: Sequence[Size] = ()
    rewritten: Sequence[Size] = ()
    """Sizes at which the recipe gives other code, or none."""
    one_output: Size = ()
    """The output's size, if it was the same wherever the code was right."""
    batch: int = 0
    """Another batch in which it was right."""
    holds_batch: bool = False
    opens: bool | None = None
    """Whether one model, with its sizes left open, was right at all of those. None if untried."""
    holds_with: str = ""
    fails_with: str = ""
    """These two name settings of the framework."""
    shapes_only: bool = False

    @property
    def shortcomings(self) -> tuple[bool, ...]:
        """The worst first, so that the lesser tuple is the better code."""
        sized = bool(self.wrong or self.rewritten)
        return bool(self.fails_with), sized, bool(self.wrong), self.holds_batch, self.opens is False

    @property
    def _faults(self) -> list[str]:
        faults = []
        if self.fails_with:
            faults.append(f"it fails with {self.fails_with}")
        if self.wrong:
            faults.append(f"it is wrong at {sizes_text(self.wrong)}")
        if self.holds_batch and not self.rewritten:
            faults.append("it is only for this batch size")
        if self.opens is False and not self.wrong:
            faults.append("it fails in a model whose input size is left open")
        return faults

    @property
    def worst(self) -> str:
        if self.rewritten and not (self.fails_with or self.wrong):
            return f"it would have to change for {sizes_text(self.rewritten[:1])}"
        return self._faults[0]

    @property
    def summary(self) -> str:
        """For a report that has many ports."""
        own, *others = self.right
        what = "only its shape was checked" if self.shapes_only else "checked"
        if not others:
            parts = [f"{what} at input size {sizes_text([own])}"]
        else:
            parts = [f"{what} at {sizes_text([own])} and {counted(len(others), 'other size')}"]
        return "; ".join([*parts, *self._faults, *self._on_size])

    @property
    def _on_size(self) -> list[str]:
        if self.rewritten:
            return [
                "padcheck found no code for every size here, so port again for any other, such as "
                + sizes_text(self.rewritten[:1])
            ]
        if len(self.right) > 1 and max(self.one_output, default=1) > 1:
            return [f"its output is {sizes_text([self.one_output])} at each of those sizes"]
        return []

    @property
    def text(self) -> str:
        what = "only its shape was checked" if self.shapes_only else "checked"
        sizes = "sizes" if len(self.right) > 1 else "size"
        parts = [f"{what} at input {sizes} {sizes_text(sorted(self.right))}"]
        besides = [f"in a batch of {self.batch}"] if self.batch else []
        if self.opens:
            besides.append("in one model whose input size is left open")
        if self.holds_with:
            besides.append(f"with {self.holds_with}")
        if besides:
            parts.append(f"also {listed(besides)}")
        parts += [*self._faults, *self._on_size]
        if len(self.right) > 1 and not (self.wrong or self._on_size):
            parts.append("the code holds no number that depends on the size")
        return "; ".join(parts)


class Found(NamedTuple):
    snippet: Snippet
    arrays: str
    """What the code reads, in a sentence."""
    does: str
    native: Failure | None
    """What is wrong with the native call. None if that is the code."""
    checks: Checks
    remark: str = ""
    one_call: str = ""
    """Shorter code, which was checked only at the case's size."""
    language: str = "python"
    as_one_call: Case | None = None
    """The case whose native call is the code, or else is `one_call` and means the same."""

    @property
    def native_is_right(self) -> str:
        right = "already gives the right shape" if self.checks.shapes_only else "is already right"
        return f"The native call {right}"

    @property
    def note(self) -> str:
        does = self.native_is_right if self.native is None else f"It {self.does}"
        return f"{does}; {self.checks.summary}."

    @property
    def has_helpers(self) -> bool:
        """Whether the code needs definitions that are far longer than it, and the same for all."""
        return "\ndef " in self.snippet.imports

    def text(self, with_helpers: bool = True) -> str:
        """All that is pasted. The shorter code comes first, as a comment."""
        mark, lines = comment_mark(self.language), []
        if self.one_call:
            lines.append(f"{mark} If the input always has this shape, one call is enough:")
            lines += [f"{mark}   {line}" for line in self.one_call.splitlines()]
        imports = self.snippet.imports * with_helpers if self.has_helpers else self._imports_used
        return "\n".join([*lines, *([imports, ""] if imports else []), self.snippet.code])

    @property
    def _imports_used(self) -> str:
        """Keras code that imported its host would look as if it needed that one."""
        used = set(re.findall(r"(?<![\w.])(\w+)\.", f"{self.one_call}\n{self.snippet.code}"))
        lines = self.snippet.imports.splitlines()
        unused = [m[0] for m in map(_IMPORT.fullmatch, lines) if m and m[1] not in used]
        return "\n".join(line for line in lines if line not in unused)


class Missing(NamedTuple):
    reason: str
    native: Failure | None = None
    tried: tuple[Failure, ...] = ()
    """The other candidates that ran."""

    @classmethod
    def after(cls, failures: Sequence[Failure]) -> Missing:
        """`failures` begins with the native call's."""
        native, *others = failures
        ran = tuple(each for each in others if each.verdict != "unsupported")
        if ran:
            faults = dict.fromkeys(each._replace(message="").fault for each in ran)
            reason = f"each other way that padcheck can write here {' or '.join(faults)}"
        elif others:
            why = "; ".join(dict.fromkeys(each.message for each in others))
            reason = f"the ways that padcheck knows can't be written here ({why})"
        else:
            reason = "padcheck knows no other short way to write this case"
        return cls(reason, native, ran)

    @property
    def note(self) -> str:
        return f"No verified port: {self.reason}."
