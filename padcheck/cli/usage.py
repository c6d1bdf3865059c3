"""Each command in a line, with an example. Both --help and a mistyped command show them."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import click

from padcheck.core.text import printable


class Usage(NamedTuple):
    summary: str
    """Short enough for the list of commands."""
    example: str
    takes: str = ""
    """What its arguments are, where a model or a case file might be given by mistake."""


_CASES, _MODELS = "a case file", "a model"
_TAKING_BACKENDS = ("run", "explain", "repro", "sweep", "bisect", "audit")
USAGES = {
    "run": Usage(
        "Run cases or pasted calls, and list the faults.", "cases/ -b onnxruntime", _CASES
    ),
    "explain": Usage(
        "Work one case out, window by window.", "cases/ -k same-stride-4-conv", _CASES
    ),
    "repro": Usage(
        "Write a script and a bug report for each mismatch.",
        "cases/ -k same-stride-4-conv -b onnxruntime --out repros",
        _CASES,
    ),
    "sweep": Usage(
        "Search a backend or your own kernel for faults.",
        "-b onnxruntime --op conv --budget 30",
        "a backend to sweep",
    ),
    "merge": Usage("Join the reports of a sweep's shards.", "1.json 2.json"),
    "bisect": Usage(
        "Find the release in which a case's verdict changed.",
        "cases/ -k same-stride-4-conv -b onnxruntime",
        _CASES,
    ),
    "diff": Usage(
        "Say where and why a port differs from its original.", "model.onnx model.tflite", _MODELS
    ),
    "audit": Usage(
        "List a model's layers that a backend gets wrong.", "model.onnx -b openvino", _MODELS
    ),
    "port": Usage(
        "Print code that gives the right answer on a backend.",
        "cases/ -k same-stride-4-conv --to onnxruntime",
        _CASES,
    ),
    "identify": Usage(
        "Say which op and settings a function is.",
        "prep.py:shrink --shape 1x3x32x32",
        "a function",
    ),
    "backends": Usage("List the backends, and how to install the missing ones.", ""),
    "setup": Usage("Install a backend that needs an environment of its own.", "tfjs"),
    "init": Usage("Copy the shipped cases into a folder.", "cases"),
    "schema": Usage("Print the JSON Schema of a case file, for editors.", ""),
}


def described(command: click.Command) -> click.Command:
    usage = USAGES[str(command.name)]
    command.short_help = usage.summary
    if usage.example:
        command.epilog = f"\b\nFor example:\n  padcheck {command.name} {usage.example}"
    return command


def with_remedy(error: click.UsageError, name: str, typed: Sequence[str]) -> click.UsageError:
    """Click says that something is missing or extra, and not what to type instead."""
    is_about_a_value = type(error) is click.BadParameter
    if is_about_a_value or getattr(error, "possibilities", None) or not USAGES[name].example:
        return error
    arguments = [word for before, word in pairwise(typed) if not before.startswith("-")]
    example = f"For example: padcheck {name} {USAGES[name].example}"
    return _followed_by(error, _mistakes(name, arguments) or [example])


def without_a_command(error: click.UsageError, typed: Sequence[str]) -> click.UsageError:
    """For a file where the command belongs."""
    from padcheck.formats.mistaken import if_a_model, if_cases

    if not typed:
        return error
    return _followed_by(error, if_a_model(typed[0], "a command") + if_cases(typed[0], "a command"))


def _followed_by(error: click.UsageError, remedies: Sequence[str]) -> click.UsageError:
    lines = [error.format_message(), *remedies[:1]]
    return click.UsageError("\n".join(map(printable, lines)), error.ctx)


def _mistakes(name: str, arguments: Sequence[str]) -> list[str]:
    from padcheck.formats.mistaken import if_a_backend, if_a_model, if_cases, is_a_model

    takes, mistakes = USAGES[name].takes, []
    if name != "diff" and len(models := list(filter(is_a_model, arguments))) == 2:
        mistakes.append(f"To compare two models, use: padcheck diff {shlex.join(models)}")
    for word in arguments if takes else ():
        mistakes += [] if takes == _CASES else if_cases(word, takes)
        mistakes += [] if takes == _MODELS else if_a_model(word, takes)
        mistakes += if_a_backend(word) if name in _TAKING_BACKENDS else []
    return mistakes
