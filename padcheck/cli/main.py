"""The `padcheck` command, and how it ends."""

from __future__ import annotations

import atexit
import gc
import sys
from typing import Any

import click

from padcheck import __version__
from padcheck.cli import audit, bisect, diff, explain, identify, manage, port, run, sweep
from padcheck.cli.next_step import TYPED
from padcheck.cli.signals import Interruptions
from padcheck.cli.usage import described, with_remedy, without_a_command
from padcheck.core.errors import BadInput
from padcheck.core.text import printable

_interruptions = Interruptions()


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[TYPED] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if ctx.invoked_subcommand is None:
                raise without_a_command(error, ctx.meta[TYPED]) from None
            raise with_remedy(error, ctx.invoked_subcommand, ctx.meta[TYPED]) from None
        except BadInput as error:
            _complain(*error.problems)
        except BrokenPipeError:
            raise  # click ends quietly, as a pipeline expects.
        except OSError as error:
            _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except MemoryError:
            _complain("out of memory; use a smaller case, or fewer --jobs")
        except KeyboardInterrupt as interrupt:
            _complain(*interrupt.args, "Interrupted.")
            sys.exit(_interruptions.exit_status)
        sys.exit(2)


def _complain(*problems: str) -> None:
    for problem in problems:
        click.echo("\n".join(map(printable, problem.split("\n"))), err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="padcheck")
def cli() -> None:
    """Find where deep-learning frameworks disagree about convolution, pooling, padding, cropping
    and resizing, and why.

    A case is one op with its settings and input. padcheck runs it on each backend (a framework, a
    converter's route or your own kernel), and compares the result with its own reference. A wrong
    result is a mismatch, and gets a cause. Mismatches from one wrong rule are one fault.

    \b
    Start with: padcheck init cases && padcheck run cases/
    Or with:    padcheck run --call 'nn.MaxPool2d(3, 2)' --shape 1x1x8x8
    """


for command in (
    run.run,
    explain.explain,
    explain.repro,
    sweep.sweep,
    sweep.merge,
    bisect.bisect,
    diff.diff,
    audit.audit,
    port.port,
    identify.identify,
    manage.backends,
    manage.setup,
    manage.init,
    manage.schema,
):
    cli.add_command(described(command))


def main() -> None:
    gc.set_threshold(200_000)  # Imports and cases make many objects, and almost no cycles.
    atexit.register(gc.freeze)  # A last collection would take a sixth of a second, to no end.
    _interruptions.listen()
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    cli(prog_name="padcheck")
