"""Finds the release in which a backend's verdict on a case changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from padcheck.backends.backend import Backend
from padcheck.backends.releases import CannotInstall, is_final, version_key
from padcheck.core.case import Case
from padcheck.core.errors import BadInput
from padcheck.core.results import Result
from padcheck.core.text import quoted
from padcheck.engine.judge import live_result
from padcheck.engine.workers.session import Session
from padcheck.engine.workers.worker import CannotStart


class Tried(NamedTuple):
    version: str
    result: Result | None
    """None for a release that had to be stepped over."""
    note: str = ""
    opset: int | None = None


class Bisection(NamedTuple):
    old: Tried
    new: Tried
    """The releases on each side of the change to the newest verdict, or the ends if those agree."""
    between: list[str]
    """The releases between them, none of which could be tried."""

    @property
    def changes(self) -> bool:
        return _verdict(self.old) != _verdict(self.new)


def releases_of(backend: Backend) -> list[str]:
    """Final releases, oldest first."""
    try:
        return sorted(set(filter(is_final, backend.releases())), key=version_key)
    except CannotInstall as error:
        raise BadInput(f"the releases of {backend.name} can't be listed: {error}") from None


def bisect_releases(versions: Sequence[str], attempt: Callable[[str], Tried]) -> Bisection | None:
    """None if fewer than two releases can be tried."""
    left = list(versions)

    def first_usable(pick: Callable[[], int]) -> Tried | None:
        while left:
            index = pick()
            if (tried := attempt(left[index])).result is not None:
                return tried
            del left[index]
        return None

    old = first_usable(lambda: 0)
    del left[:1]
    new = first_usable(lambda: -1)
    del left[-1:]
    if old is None or new is None:
        return None
    if _verdict(old) == _verdict(new):
        return Bisection(old, new, [])
    while middle := first_usable(lambda: len(left) // 2):
        place = left.index(middle.version)
        if _verdict(middle) != _verdict(new):
            old, left[:] = middle, left[place + 1 :]
        else:
            new, left[:] = middle, left[:place]
    return Bisection(
        old, new, list(versions[versions.index(old.version) + 1 : versions.index(new.version)])
    )


def _verdict(tried: Tried) -> str | None:
    return None if tried.result is None else tried.result.verdict


def try_release(
    case: Case, backend: Backend, version: str, timeout: float, exact_opset: bool
) -> Tried:
    reason = ""
    if (own := backend.for_cases([case])) is not backend:
        backend, exact_opset = own, True
    try:
        for installed in backend.installations(version):
            for candidate in [installed, *([] if exact_opset else installed.with_older_settings())]:
                try:
                    return _run(case, candidate, version, timeout)
                except CannotStart as failure:
                    reason = f"won't start: {failure}"
                    if not failure.imported:
                        break
    except CannotInstall as failure:
        reason = reason or f"won't install: {failure}"
    return Tried(version, None, reason)


def _run(case: Case, backend: Backend, version: str, timeout: float) -> Tried:
    with Session(backend, timeout) as session:
        result = live_result(case, session)
    if result.verdict == "unsupported":
        return Tried(version, None, f"unsupported: {result.message}")
    return Tried(version, result, opset=backend.settings().get("opset"))


def check_versions(*versions: str | None) -> None:
    if wrong := [version for version in versions if version and not is_final(version.lstrip("v"))]:
        raise BadInput(
            *[f"{quoted(each)} isn't a release; write one like 1.20.1" for each in wrong]
        )


def between(versions: list[str], first: str | None, last: str | None) -> list[str]:
    low, high = (version_key(bound.lstrip("v")) if bound else None for bound in (first, last))
    chosen = [
        v
        for v in versions
        if (not low or version_key(v) >= low) and (not high or version_key(v) <= high)
    ]
    if len(chosen) < 2:
        known = f"{versions[0]} to {versions[-1]}" if versions else "none"
        raise BadInput(f"--from and --to must span two releases; this machine can install {known}")
    return chosen
