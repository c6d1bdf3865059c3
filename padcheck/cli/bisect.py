"""padcheck bisect."""

from __future__ import annotations

import shlex
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from padcheck.cli import options
from padcheck.core.errors import BadInput
from padcheck.core.text import counted, printable, quoted

if TYPE_CHECKING:
    from padcheck.drivers.bisect import Tried


@click.command()
@click.argument("path")
@options.one_backend
@click.option("--from", "first", metavar="VERSION", help="The oldest release to try.")
@click.option("--to", "last", metavar="VERSION", help="The newest release to try.")
@options.keyword
@options.timeout
@options.opset
def bisect(
    path: str,
    spec: str,
    first: str | None,
    last: str | None,
    keyword: str | None,
    timeout: float,
    opset: int | None,
) -> None:
    """Find the release in which a case's verdict changed.

    Installs releases into your cache folder, and runs them. Exits 1 if fewer than two of them can
    be run.
    """
    from padcheck.backends.backend import DEFAULT_OPSET
    from padcheck.backends.onnx.graph import check_opset
    from padcheck.backends.registry import backend_from
    from padcheck.drivers.bisect import bisect_releases, releases_of, try_release
    from padcheck.formats.cases.load import load_cases
    from padcheck.present.terminal.writer import Writer
    from padcheck.present.text import cause_text

    cases = options.named_exactly(options.matching(load_cases([path]), keyword), keyword)
    if len(cases) > 1:
        example = shlex.quote(cases[0].name)
        raise BadInput(f"{path}: {len(cases):,} cases match; pick one, as with -k {example}")
    backend = backend_from(spec, DEFAULT_OPSET if opset is None else check_opset(opset))
    _check_versions(first, last)
    versions = _between(releases_of(backend), first, last)
    out = Writer(options.console())
    out.paragraph(
        f"{backend.name}: {counted(len(versions), 'release')}, {versions[0]} to {versions[-1]}"
    )

    def attempt(version: str, at: int | None = None) -> Tried:
        chosen = backend if at is None else replace(backend, opset=at)
        tried = try_release(cases[0], chosen, version, timeout, bool(at or opset))
        out.paragraph(_described(tried), 2, 4, "dim")
        return tried

    found = bisect_releases(versions, attempt)
    if found is None:
        out.paragraph("Fewer than two releases could run the case, so there is nothing to compare.")
        sys.exit(1)
    old, new, between = found
    assert old.result is not None
    assert new.result is not None
    if old.result.verdict == new.result.verdict:
        ends = f"{old.version} and {new.version} both give {old.result.verdict}"
        out.paragraph(f"Both ends agree: {ends}. None between was tried.", style="bold")
        return
    again = attempt(new.version, old.opset).result if old.opset != new.opset else new.result
    for which, (version, result) in {
        "Last": (old.version, old.result),
        "First": (new.version, new.result),
    }.items():
        out.paragraph(f"{which} release that gives {result.verdict}: {version}", style="bold")
        out.paragraph(cause_text(result), 2, style="cyan")
    if between:
        out.paragraph(f"The change may be in one that couldn't be run: {', '.join(between)}.")
    if again is None or again.verdict != new.result.verdict:
        differs = f"At opset {old.opset}, {new.version} doesn't give {new.result.verdict}"
        out.paragraph(f"{differs}, so the change comes with the opset. --opset holds that fixed.")


def _described(tried: Tried) -> str:
    if tried.result is None:
        return printable(f"{tried.version} is stepped over: {tried.note}")
    at = f" (opset {tried.opset})" if tried.opset else ""
    cause = f", {tried.result.cause}" if tried.result.cause else ""
    return f"{tried.version}{at}: {tried.result.verdict}{cause}"


def _check_versions(*versions: str | None) -> None:
    from padcheck.backends.releases import is_final

    if wrong := [version for version in versions if version and not is_final(version.lstrip("v"))]:
        raise BadInput(
            *[f"{quoted(each)} isn't a release; write one like 1.20.1" for each in wrong]
        )


def _between(versions: list[str], first: str | None, last: str | None) -> list[str]:
    from padcheck.backends.releases import version_key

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
