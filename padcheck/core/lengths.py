"""A shape as people type it."""

from __future__ import annotations

import re

from padcheck.core.errors import BadInput
from padcheck.core.text import quoted

_BETWEEN_LENGTHS = re.compile(r"\s*[x×*,]\s*|\s+", re.IGNORECASE)


def read_lengths(flag: str, text: str, example: str) -> list[int]:
    """Takes 1x3x8x8, and what frameworks print, such as torch.Size([1, 3, 8, 8]) or (8,)."""
    inside = re.sub(r"^[\w.]+(?=\()", "", text.strip()).strip("()[], ")
    words = _BETWEEN_LENGTHS.split(inside)
    if not all(re.fullmatch(r"[0-9]{1,18}", word) and int(word) for word in words):
        remedy = f"give each axis a length of 1 or more, as in {example}"
        raise BadInput(f"{flag}: {quoted(text)} isn't a shape; {remedy}")
    return list(map(int, words))
