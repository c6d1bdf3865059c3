"""padcheck backends, setup, init and schema."""

from __future__ import annotations

import json
import shlex
from pathlib import Path

import click

from padcheck.cli import options
from padcheck.cli.next_step import as_argument, program
from padcheck.core.errors import BadInput, suggest
from padcheck.core.text import counted, printable, quoted


@click.command()
def backends() -> None:
    """List the backends and routes, and how to install the missing ones."""
    from padcheck.backends.registry import backend_from, backend_names, route_names
    from padcheck.present.terminal.backends import plain_table

    table = plain_table("backend", "version", "status")
    for name in dict.fromkeys([*backend_names(), *route_names()]):
        try:
            backend = backend_from(name)
        except BadInput as error:
            table.add_row(name, "", str(error))
            continue
        if remedy := backend.missing():
            table.add_row(name, "", f"missing: {remedy}")
        else:
            status = "runs when named, or with -b all" if backend.slow else "runs by default"
            if backend.only_quantised:
                status = "runs by default in int8 and uint8"
            if name not in backend_names():
                status = "a route, which runs when named"
            table.add_row(name, backend.installed_version() or "", status)
    options.console().print(table)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def setup(names: tuple[str, ...]) -> None:
    """Install a backend that needs an environment of its own, such as tfjs or onnx2tf.

    It goes into $PADCHECK_CACHE, or else padcheck/ in your cache folder.
    """
    from padcheck.backends.registry import backend_from, setup_names

    known = setup_names()
    if unknown := [name for name in names if name.lower() not in known]:
        raise BadInput(*[f"unknown backend {quoted(n)}; {suggest(n, known)}" for n in unknown])
    for name in map(str.lower, names):
        backend = backend_from(known[name])
        backend.install()
        if remedy := backend.missing():
            raise BadInput(f"{name} still isn't ready; {remedy}")
        click.echo(f"{name} {backend.installed_version()} is ready.")


@click.command()
@click.argument("folder", type=options.OUTPUT_FOLDER, metavar="DIR")
def init(folder: Path) -> None:
    """Copy the shipped cases into DIR."""
    from padcheck.formats.cases.write import copy_shipped_cases

    copied = counted(len(copy_shipped_cases(folder)), "case file")
    command = shlex.join([*program(), "run", as_argument(folder)])
    click.echo(f"Copied {copied}. Next: {printable(command)}")


@click.command()
def schema() -> None:
    """Print the JSON Schema of a case file, for editors."""
    from padcheck.formats.cases.schema import case_file_schema

    click.echo(json.dumps(case_file_schema(), indent=2))
