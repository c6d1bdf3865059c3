"""Turns pydantic's findings into messages that name the line, the key and a remedy."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from padcheck.core.errors import suggest_for_slip
from padcheck.core.fields import list_remedy
from padcheck.core.limits import KeyProblem
from padcheck.core.text import quoted


def explain_error(error: Mapping[str, Any], known_keys: Iterable[str] = ()) -> str:
    kind, value, context = error["type"], error.get("input"), error.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])
    if kind == "missing":
        return "missing; add it"
    if kind == "extra_forbidden":
        return f"unknown key; {suggest_for_slip(str(error['loc'][-1]), known_keys)}"
    if value is None:
        return "an entry is empty; give it a value"
    got = quoted(value).strip("'")
    if kind.startswith("int_"):
        return f"{quoted(value)} isn't a whole number; {list_remedy(value)}"
    bounds = {"ge": "at least", "gt": "more than", "le": "at most"}
    for bound, words in bounds.items():
        if bound in context:
            return f"{got} is out of range; use {words} {context[bound]:,}"
    remedies = {
        "bool": "use true or false",
        "string": "write text, in quotes if it holds [, { or ': '",
        "tuple": "write a list, as in [1, 2]",
        "list": "write a list, as in [1, 2]",
        "dict": "write key: value pairs",
        "model": "write key: value pairs",
        "finite": "use a finite number",
    }
    return f"got {quoted(value)}; {remedies.get(kind.partition('_')[0], error['msg'].lower())}"


def key_path(error: Mapping[str, Any]) -> tuple[int | str, ...]:
    """The key that is at fault, and then the place within its value."""
    cause = error.get("ctx", {}).get("error")
    return (cause.key,) if isinstance(cause, KeyProblem) else error["loc"]
