"""Reading a terminal report as its user does."""

import io
import shlex

from helpers import padcheck
from rich.console import Console

from padcheck.present.terminal.run import print_run

MANY_CASES = """
defaults: {input: ramp}
cases:
- {name: shifted, op: max_pool, shape: [4], filter: 1, stride: 2, pad: same}
- {name: shifted-mean, op: avg_pool, shape: [8], filter: 1, stride: 4, pad: same}
- {name: partial, op: max_pool, shape: [5], filter: 2, stride: 2, ceil: true}
- name: written-down
  op: max_pool
  shape: [7]
  filter: 2
  stride: 2
  ceil: true
  observed: {old-release: {values: [2, 4, 6]}}
- {name: resized, op: resize, shape: [4], size: [8], method: nearest}
""" + "".join(
    f"- {{name: plain-{size}, op: max_pool, shape: [{size}], filter: 2, stride: 1}}\n"
    for size in range(2, 9)
)
"""More than a run shows in full."""


def words(text):
    return " ".join(text.split())


def report_of(run, view=None):
    console = Console(file=io.StringIO(), width=80)
    print_run(run, console, view)
    return console.file.getvalue()


def next_command(printed):
    """The arguments of the command that a report ends with, as a shell splits them."""
    _, found, ending = printed.rpartition("\nNext, to ")
    assert found, printed
    typed = shlex.split(ending.partition(":\n")[2].replace("\\\n", ""))
    assert typed[0] == "padcheck"
    return typed[1:]


def paste_next(done, cwd):
    return padcheck(*next_command(done.stdout), cwd=cwd)
