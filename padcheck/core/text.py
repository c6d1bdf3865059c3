"""Counts, shapes and users' text, as messages word them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, list | tuple | dict):
        return "a mapping" if isinstance(value, dict) else "a list"
    text = repr(value)
    return text if len(text) <= 42 else f"{text[:40]}…"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    """As in a sentence. Those after the first `most` are counted."""
    if most is not None and len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that it can't drive a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shape_text(shape: Sequence[int]) -> str:
    return "×".join(map(str, shape)) or "a scalar"


MESSAGE_LENGTH = 400
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
"""Keras puts these in its errors."""
_NUMBERS = re.compile(r"[-+]?\d+(?:[\d\s.,x×()\[\]{}-]*\d)?")


@lru_cache(maxsize=256)
def one_line(message: str) -> str:
    """Numbers hardly count toward the length, or one refusal would be cut in only some cases."""
    text = " ".join(_COLOUR.sub("", message).split())
    if len(text) <= 2 * MESSAGE_LENGTH and len(_NUMBERS.sub("#", text)) <= MESSAGE_LENGTH:
        return text
    return f"{text[:100]} … {text[103 - MESSAGE_LENGTH :]}"


@lru_cache(maxsize=1024)
def without_numbers(message: str) -> str:
    """The same refusal of two cases differs only in numbers, and in lists of them."""
    pattern = _NUMBERS.sub("#", message)
    if " … " not in pattern:
        return pattern
    # Where a long message was cut depends on how many digits its numbers had.
    return f"{pattern.partition('#')[0][:90]} … {pattern[-120:]}"


def file_stem(*names: str) -> str:
    """Users' names as one safe file name."""
    words = [
        re.sub(r"[^\w]+", "-", name, flags=re.ASCII).strip("-")[:80] or "case" for name in names
    ]
    return "-".join(words)
