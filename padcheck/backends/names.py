"""A model's own names for a layer and its tensors, as printed code may hold them."""

from __future__ import annotations

import keyword
import re
from typing import NamedTuple

LONGEST = 48
_JAVASCRIPT_WORDS = """
arguments case catch const debugger default delete do enum eval export extends false function
implements instanceof interface let new null package private protected public static super switch
this throw true typeof undefined var void self
"""
_RESERVED = {*keyword.kwlist, *_JAVASCRIPT_WORDS.split()}


class Names(NamedTuple):
    """Any text, or empty where the model has none."""

    node: str = ""
    x: str = ""
    w: str = ""
    b: str = ""
    y: str = ""

    def of_tensors(self) -> dict[str, str]:
        """By what padcheck's code calls each."""
        given = {"x": self.x, "w": self.w, "b": self.b, "y": self.y}
        return {own: name for own, name in given.items() if name}


NO_NAMES = Names()


def _last_words(name: str) -> str:
    """As many as fit. Only a single word that is too long is cut."""
    whole = "_".join(re.findall(r"[A-Za-z0-9]+", name))
    if len(whole) <= LONGEST:
        return whole
    return whole[-LONGEST - 1 :].partition("_")[2] or whole[-LONGEST:]


def identifiers(names: Names, code: str) -> dict[str, str]:
    """Each is valid in Python and JavaScript, and is no other word of the code."""
    taken = _RESERVED | set(re.findall(r"\w+", code))
    found = {}
    for own, name in names.of_tensors().items():
        word = _last_words(name) or own
        if word[0].isdigit():
            word = f"{own}_{word}"
        while word != own and word in taken:
            word += "_"
        taken.add(word)
        found[own] = word
    return found
