"""The `padcheck` command, and how it ends."""

from __future__ import annotations

import signal
import sys
from types import FrameType
from typing import Any

import click

from padcheck import __version__
from padcheck.cli import audit, bisect, explain, manage, port, run, sweep
from padcheck.core.errors import BadInput
from padcheck.core.text import printable

INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BadInput as error:
            _complain(*error.problems)
        except BrokenPipeError:
            raise  # click ends quietly, as a pipeline expects.
        except OSError as error:
            _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except MemoryError:
            _complain("out of memory; use a smaller case, or fewer --jobs")
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(INTERRUPTED)
        sys.exit(2)


def _complain(*problems: str) -> None:
    for problem in problems:
        click.echo("\n".join(map(printable, problem.split("\n"))), err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="padcheck")
def cli() -> None:
    """Find where deep-learning frameworks disagree about convolution, pooling, padding, cropping
    and resizing, and why.

    Start with: padcheck init cases && padcheck run cases/
    """


for command in (
    run.run,
    explain.explain,
    explain.repro,
    sweep.sweep,
    sweep.merge,
    bisect.bisect,
    audit.audit,
    port.port,
    manage.backends,
    manage.setup,
    manage.init,
    manage.schema,
):
    cli.add_command(command)


def _unwind(number: int, frame: FrameType | None) -> None:
    """Ends through `finally` blocks, which stop the workers."""
    sys.exit(128 + number)


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    cli(prog_name="padcheck")
