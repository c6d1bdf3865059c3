"""padcheck port."""

from __future__ import annotations

import sys

import click

from padcheck.cli import options, pasted


@click.command()
@click.argument("path", required=False)
@pasted.options()
@click.option(
    "--to",
    "spec",
    required=True,
    multiple=True,
    callback=options.only_one,
    metavar="NAME",
    help="The backend to write code for.",
)
@options.keyword
@options.timeout
@options.opset
def port(
    path: str | None,
    calls: pasted.Calls,
    spec: str,
    keyword: str | None,
    timeout: float,
    opset: int | None,
) -> None:
    """Print code that gives the right answer on a backend, after running it there.

    PATH is a case file or a folder of them. For a model's layers, use padcheck audit. Exits 1 if
    any case has no verified port.
    """
    from padcheck.backends.registry import chosen_opset
    from padcheck.core.errors import BadInput
    from padcheck.drivers.conventions import conventions_of_its_call
    from padcheck.drivers.port.bias import with_its_calls_biases
    from padcheck.drivers.port.finding import Missing, Target
    from padcheck.drivers.port.search import find_port
    from padcheck.present.terminal.port import port_text

    if spec.lower() == "all":
        raise BadInput("--to takes one backend; padcheck backends lists them")
    cases, selection = options.read_inputs(
        [path] if path else [], keyword, [spec], opset, calls=calls
    )
    any_missing = any_found = False
    with options.session_of(selection, timeout) as session:
        for number, case in enumerate(options.named_exactly(cases, keyword)):
            found = find_port(with_its_calls_biases(case), session)
            any_missing |= isinstance(found, Missing)
            conventions = conventions_of_its_call(case, chosen_opset(opset))
            text = port_text(case, Target.of(session.backend), found, conventions, not any_found)
            any_found |= not isinstance(found, Missing)
            click.echo(("\n" if number else "") + text)
    sys.exit(int(any_missing))
