"""What a search for a port found, and the sentences that say no more than was checked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from padcheck.backends.backend import Backend, Snippet
from padcheck.core.verdict import Verdict

Size = tuple[int, ...]
_FAULTS = {
    "shape": "gives the wrong shape",
    "value": "gives wrong values",
    "error": "is refused",
    "crash": "crashes",
    "timeout": "doesn't finish",
}


def sizes_text(sizes: Sequence[Size]) -> str:
    *others, last = ["×".join(map(str, size)) for size in sizes]
    return f"{', '.join(others)} and {last}" if others else last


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
    """A candidate that can't be spelled, or that ran and was wrong."""

    does: str
    verdict: Verdict
    message: str = ""
    on_other_data: bool = False
    remark: str = ""

    @property
    def fault(self) -> str:
        if self.verdict == "unsupported":
            return f"can't be spelled ({self.message})"
        where = " on other data than the case's" if self.on_other_data else ""
        said = f" ({self.message})" if self.message else ""
        return f"{_FAULTS[self.verdict]}{where}{said}"


class Found(NamedTuple):
    snippet: Snippet
    arrays: str
    """What the code reads, in a sentence."""
    does: str
    native: Failure | None
    """What is wrong with the native call. None if that is the code."""
    right: list[Size]
    wrong: list[Size]
    rewritten: list[Size]
    """Sizes, nearest first, at which the recipe gives other code or none."""
    shapes_only: bool
    remark: str = ""

    @property
    def native_is_right(self) -> str:
        right = "already gives the right shape" if self.shapes_only else "is already right"
        return f"The native call {right}"

    @property
    def checked(self) -> str:
        what = "only its shape was checked" if self.shapes_only else "checked"
        sizes = "sizes" if len(self.right) > 1 else "size"
        parts = [f"{what} at input {sizes} {sizes_text(self.right)}"]
        if self.wrong:
            parts.append(f"it is wrong at {sizes_text(self.wrong)}")
        if self.rewritten:
            example = sizes_text(self.rewritten[:1])
            parts.append(f"it depends on the size, so port again for any other, such as {example}")
        return "; ".join(parts)

    @property
    def note(self) -> str:
        does = self.native_is_right if self.native is None else f"It {self.does}"
        return f"{does}; {self.checked}."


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
