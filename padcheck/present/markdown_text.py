"""Keeping users' text as text in Markdown."""

from __future__ import annotations

import re

from padcheck.core.text import printable

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\N{ZERO WIDTH SPACE}"}


def escaped(text: str) -> str:
    """For use within a line or a table cell. The space after @ keeps it from paging anyone."""
    marks = r"[\\`*\[\]|~#!$]|(?<![^\W_])_|_(?![^\W_])"
    line = re.sub(marks, lambda mark: f"\\{mark[0]}", printable(" ".join(text.split())))
    return re.sub("[&<>@]", lambda mark: _ENTITIES[mark[0]], line)


def code_block(code: str, language: str) -> str:
    fence = "`" * max([3, *[len(run) + 1 for run in re.findall("`+", code)]])
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"
