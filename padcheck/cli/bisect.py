"""padcheck bisect."""

from __future__ import annotations

import shlex
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from padcheck.cli import options
from padcheck.core.errors import BadInput
from padcheck.core.text import counted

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

    PATH is a case file, or a folder of them in which -k picks the case. The backend's releases are
    installed into your cache folder, and run. Exits 1 if fewer than two of them can be run.
    """
    from padcheck.backends.registry import backend_from, chosen_opset
    from padcheck.drivers.bisect import (
        between,
        bisect_releases,
        check_versions,
        releases_of,
        try_release,
    )
    from padcheck.drivers.run import with_stated
    from padcheck.formats.cases.load import load_cases
    from padcheck.present.terminal.bisect import print_bisection, print_case_remarks, tried_text
    from padcheck.present.terminal.writer import Writer

    cases = options.named_exactly(options.matching(load_cases([path]), keyword), keyword)
    if len(cases) > 1:
        example = shlex.quote(cases[0].name)
        raise BadInput(f"{path}: {len(cases):,} cases match; pick one, as with -k {example}")
    backend = backend_from(spec, chosen_opset(opset))
    check_versions(first, last)
    versions = between(releases_of(backend), first, last)
    out = Writer(options.console())
    out.paragraph(
        f"{backend.name}: {counted(len(versions), 'release')}, {versions[0]} to {versions[-1]}"
    )
    print_case_remarks(with_stated(cases[0]), out)

    def attempt(version: str, at: int | None = None) -> Tried:
        chosen = backend if at is None else replace(backend, opset=at)
        tried = try_release(cases[0], chosen, version, timeout, bool(at or opset))
        out.paragraph(tried_text(tried), 2, 4, "dim")
        return tried

    found = bisect_releases(versions, attempt)
    if found is None:
        out.paragraph("Fewer than two releases could run the case, so there is nothing to compare.")
        sys.exit(1)
    old, new, _ = found
    if found.changes and old.opset != new.opset:
        new = attempt(new.version, old.opset)
    print_bisection(found, new.result, out)
